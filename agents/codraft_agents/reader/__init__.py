"""The reader: an extractive model on this machine, which points at the words that give each field its value.

In the server: `provider` and `process`. In the worker process: `worker`, and `read`, which is the place
to start. It works with these packages:

    model/    fetching, preparing and running the models
    text/     what is in a message: sentences, dates, names, addresses
    fields/   what a field wants, and how to ask for it
    prose/    each kind of field's claims on a letter
    brief/    the same for a short instruction or answer
"""

DEFAULT_MODEL = "deepset/roberta-base-squad2"
