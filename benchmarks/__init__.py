"""Benchmarks. Each module here is one, with a `run(options)`; `support` holds what they share."""
