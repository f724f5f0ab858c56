"""The offline helper: rules and no model, so that Codraft works with no account."""
