"""Programs that speak to a gateway over HTTP only."""

from gateway.client.api import ApiError, Client, Unreachable
from gateway.client.brief import write_brief
from gateway.client.lease import LeaseKeeper

__all__ = ["ApiError", "Client", "LeaseKeeper", "Unreachable", "write_brief"]
