"""A source as the rules see it: what its tables and columns hold, and how they are joined."""
