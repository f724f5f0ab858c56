"""Runs the drivers of hosted providers. The providers themselves are in `codraft_agents`."""
