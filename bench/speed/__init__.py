"""The speed benchmarks; see docs/reference/benchmarks.md#check-speed."""
