"""A chat with a model behind an API. The driver keeps the protocol; the model only fills in one JSON answer."""
