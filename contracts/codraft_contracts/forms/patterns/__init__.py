"""A schema's regular expressions: how they are matched, and what a person is told instead of them."""
