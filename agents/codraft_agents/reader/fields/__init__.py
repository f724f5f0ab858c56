"""What a field wants, whatever the message. These know words that forms of all kinds use, and no one form."""
