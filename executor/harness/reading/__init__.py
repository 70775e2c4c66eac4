"""Turns the bytes of an input file into a table; docs/inputs.md has the rules."""
