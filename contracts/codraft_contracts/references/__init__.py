"""Reference scopes: the named lists that a field takes its value from, and the sources behind them."""
