"""Benchmarks. docs/speed.md and docs/quality.md give the commands and their results."""
