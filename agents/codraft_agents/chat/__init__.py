"""The `openai-compatible` provider. The driver keeps the protocol; the model only fills in one JSON answer."""
