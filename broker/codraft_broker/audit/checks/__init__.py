"""The rules by which `audit verify` judges each event. A check returns what is wrong, as the end of a sentence.

They restate the broker's rules on purpose, and import none of them: a fault in the broker must not pass its own audit.
"""
