"""What a node counts by itself. Labels come from the config or from fixed sets, never from input."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.deliveries = Counter(
            "taskgate_deliveries", "Committed deliveries", ["source", "outcome"], registry=registry
        )
        self.refusals = Counter(
            "taskgate_refusals",
            "Input turned away, by HTTP status, or listener trouble",
            ["source", "status"],
            registry=registry,
        )
        self.commit_seconds = Histogram("taskgate_commit_seconds", "Time of an intake transaction", registry=registry)
        self.job_failures = Counter(
            "taskgate_job_failures", "Failed attempts of downloads and outgoing calls", ["kind"], registry=registry
        )
