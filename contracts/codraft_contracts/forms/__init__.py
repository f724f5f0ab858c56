"""Forms: one JSON Schema each, which drives validation, consent, the brief and the controls."""
