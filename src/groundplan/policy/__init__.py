"""Who may see what, and the one door that enforces it."""
