"""Erasing and retiring. A broker stores a subject's tombstones, and only then is what came before them overwritten.

`plan` chooses the subjects, by the index in `owners`. `removal` has the tombstones stored, and `overwriting` does the
rest. The command line runs those on an operator's connection, and a broker's `eraser` on one of its own.
"""
