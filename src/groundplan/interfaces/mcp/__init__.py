"""The MCP server: an outside agent plans, and Groundplan guards, checks and records."""
