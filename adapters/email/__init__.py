"""Mail, over SMTP or as raw mail over HTTP."""

from adapters.email.adapter import EmailAdapter

__all__ = ["EmailAdapter"]
