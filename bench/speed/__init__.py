"""The speed benchmarks; see docs/performance.md."""
