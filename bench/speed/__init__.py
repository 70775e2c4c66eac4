"""The speed benchmarks; see docs/reference/figures.md#check-speed."""
