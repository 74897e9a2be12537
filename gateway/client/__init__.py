"""Programs that speak to a gateway over HTTP only."""

from gateway.client.api import ApiError, Client, Unreachable

__all__ = ["ApiError", "Client", "Unreachable"]
