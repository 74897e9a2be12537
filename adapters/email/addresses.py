"""Says which addresses can be written to, and how they are spelt on the wire."""

import re

import idna

_ATOM = r"[\w!#$%&'*+/=?^`{|}~\-\u00a1-\U0010ffff]+"
_ADDRESS = re.compile(rf'(?P<local>{_ATOM}(?:\.+{_ATOM})*\.*|"[\w .+\'-]+")@(?P<domain>[^@]+)')
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_MAX_LENGTH = 254


def on_wire(address: str) -> str | None:
    """With its domain in ASCII. None for anything but one address, so the result is safe in a header or a command."""
    if len(address) > _MAX_LENGTH or not address.isprintable() or "=?" in address:
        return None
    if not (found := _ADDRESS.fullmatch(address)):
        return None
    try:
        domain = found["domain"] if found["domain"].isascii() else idna.encode(found["domain"], uts46=True).decode()
    except UnicodeError:
        return None
    return f"{found['local']}@{domain.lower()}" if _HOST.fullmatch(domain) else None
