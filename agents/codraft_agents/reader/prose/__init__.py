"""Reads a message against a form: each kind of field makes claims on the text, and the best claims win."""
