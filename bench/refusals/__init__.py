"""Measures how often snipgate refuses ordinary code; see docs/reference/benchmarks.md."""
