"""The HTTP server: the API, and what the web app and MCP share with it."""
