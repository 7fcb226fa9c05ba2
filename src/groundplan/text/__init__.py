"""Prose as data: its terms, sentences, quantities and dates. Pure functions, with no I/O."""
