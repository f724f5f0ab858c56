"""Hosted agents. Each is an MCP client of the gateway like any other, with a key for one generation."""
