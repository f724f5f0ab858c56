"""Real clients of a real server, and the verbs that tests use on them."""
