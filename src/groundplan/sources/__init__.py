"""Where data comes from. Stages reach these only through the protocols in `core`."""
