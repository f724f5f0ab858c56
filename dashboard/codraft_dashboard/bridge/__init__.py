"""The dashboard's half of the Form Bridge: which tab acts, and the wait for its answer."""
