"""Benchmarks. Each module here is one, with an async `run(options)`; `support` holds what they share."""
