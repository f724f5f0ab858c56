"""The I/O around the deciders: one small class for each kind of caller."""
