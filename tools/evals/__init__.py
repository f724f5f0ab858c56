"""Scores a provider on short requests and on whole letters: `make eval`."""
