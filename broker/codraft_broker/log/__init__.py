"""The log: JetStream, the hash chain over it, and the one `transact`."""
