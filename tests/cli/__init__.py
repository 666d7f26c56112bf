"""Tests of the `kiln` program, run as its users run it."""
