"""Turns a file's bytes into text. The server uses `reading`; all that parses a file runs in `worker`."""
