"""How a benchmark fails."""


class BenchmarkError(Exception):
    """The benchmark cannot run, or its figures cannot be trusted."""
