"""Runs the fuzzers; see docs/internals/fuzzing.md."""
