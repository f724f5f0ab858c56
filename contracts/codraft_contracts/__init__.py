"""What every role agrees on: wire types, refusals, limits, subjects and forms. Imports no other role."""
