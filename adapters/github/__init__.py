"""GitHub's webhooks: issues, pull requests and comments."""

from adapters.github.adapter import GitHubAdapter

__all__ = ["GitHubAdapter"]
