"""What the log proves: projections and checks over stored messages, in memory that does not grow with their number."""
