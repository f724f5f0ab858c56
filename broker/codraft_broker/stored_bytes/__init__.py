"""Each user's share of the store.

`payers` says whose a stored message is, and `ledger` keeps each user's total. In each process a `meter` refuses what
would not fit. `recount` counts everybody afresh, and `erasure/recount.py` one user of whom something has gone.
"""
