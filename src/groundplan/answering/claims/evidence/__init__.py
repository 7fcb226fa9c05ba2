"""A run's results as a reader takes them."""
