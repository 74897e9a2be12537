"""The SMTP listener. It knows the protocol; what a mail means is its adapter's business."""

from gateway.smtp.server import SmtpServer

__all__ = ["SmtpServer"]
