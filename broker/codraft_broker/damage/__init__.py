"""Finds what the store has lost. nats-server reports no loss: it skips a message that fails its checksum."""
