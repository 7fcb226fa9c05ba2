"""The ways in. They use the workspace and `core`, and nothing deeper."""
