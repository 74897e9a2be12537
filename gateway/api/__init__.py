"""Thin HTTP over intake and the core."""

from gateway.api.server import create_app

__all__ = ["create_app"]
