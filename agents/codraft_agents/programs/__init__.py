"""Coding programs that the operator has installed, run with Codraft's tools and none of their own."""
