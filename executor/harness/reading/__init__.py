"""Turns the bytes of an input file into a table; docs/reference/inputs.md has the rules."""
