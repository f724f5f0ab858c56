"""Signed checkpoints of the log, kept outside NATS, and what a broker does about a log that is behind them."""
