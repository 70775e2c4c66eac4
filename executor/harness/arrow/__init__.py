"""Lets the everyday calls of pyarrow work in a process that cannot start a thread."""
