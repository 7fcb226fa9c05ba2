"""From a question to a plan, and from a plan to the order of its steps."""
