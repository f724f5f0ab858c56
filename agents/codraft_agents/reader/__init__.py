"""The reader: an extractive model on this machine, which points at the words that give each field its value."""

DEFAULT_MODEL = "deepset/roberta-base-squad2"
