"""Faults of one machine. `make soak` runs them at full length."""
