"""`make bench`: each figure is a ratio to a bare baseline, measured in the same run with the same sync setting."""
