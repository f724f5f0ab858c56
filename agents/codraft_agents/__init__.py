"""The built-in providers. Each reaches a form through the gateway, as any other agent does."""
