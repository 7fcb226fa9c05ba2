"""Runs and catalogs as they look in a terminal."""
