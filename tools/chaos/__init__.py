"""Faults under load, and a check of what the clients were told against the log. docs/faults.md describes it."""
