class Problem(Exception):
    """Something a person can mend. The text is the one line that the command line prints before exiting 1."""
