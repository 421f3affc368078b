"""Benchmarks, run as modules from the project's root. docs/performance.md has the commands."""
