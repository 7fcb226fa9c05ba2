"""ladybug keeps a node under one label. For each other that it has, it has a property that no reader sees."""

FLAG = "_groundplan_is_"
"""With the label after it, that property's name."""
