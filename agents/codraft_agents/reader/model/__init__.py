"""Fetching, preparing and running the models. Only the worker process imports the libraries that this needs."""
