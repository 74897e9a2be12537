"""The web console: server-rendered pages over the API's own handlers."""

from gateway.console.routes import add_console
from gateway.console.sign_in import first_link

__all__ = ["add_console", "first_link"]
