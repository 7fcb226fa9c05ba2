"""How English states figures, periods and claims. Nothing here knows a table."""
