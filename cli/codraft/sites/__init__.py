"""Reads the sites and their forms from the operator's files, and again when those change."""
