"""Each user's share of the store.

`payers` says whose a stored message is, and `ledger` keeps each user's total. In each process a `meter` refuses what
would not fit. After anything has been removed from the store, `recount` puts the ledger right.
"""
