"""Holds each user to their share of hosted Launches and of tokens, whichever broker they reach."""
