"""What is in a message, whatever the form."""
