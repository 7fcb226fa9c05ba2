"""The types that every part shares. No I/O, and no import from the rest of Groundplan."""
