"""Signing out and revoking: the rules, the broker's service, and the copy that a dashboard asks at each request."""
