"""Work after the commit, and work on a timer."""

from gateway.jobs.background import Background

__all__ = ["Background"]
