"""An assistance session, with no I/O: its state, its projector and every decision about it."""
