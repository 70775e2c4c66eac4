"""Measures how often snipgate refuses ordinary code. The method is in docs/precision.md."""
