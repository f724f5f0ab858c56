"""The Form Bridge's rules. Only `service` does I/O."""
