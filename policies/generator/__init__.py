"""Generates the tables in policies/members/ from the libraries that interpreters have installed."""
