"""How an agent is let in, to a session and to the bridge alike: the gates, its grant, and the record of a release."""
