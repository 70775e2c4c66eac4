"""Runs the scikit-learn gallery in the sandbox."""
