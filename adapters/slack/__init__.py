"""Slack's Events API."""

from adapters.slack.adapter import SlackAdapter

__all__ = ["SlackAdapter"]
