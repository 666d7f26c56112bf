"""Tests that need PostgreSQL and an S3 store; `make test-cluster` runs them."""
