"""One SMTP connection."""

from dataclasses import replace
from typing import Any

from aiosmtpd import smtp

from gateway.adapter import Adapter
from gateway.config import Config
from gateway.errors import TooLarge, Unavailable
from gateway.intake import Intake
from gateway.logs import log
from gateway.model import Envelope, Request
from gateway.smtp.data import read_data
from gateway.text import one_line


class Session(smtp.SMTP):
    line_length_limit = 128 * 1024  # the reader's buffer; commands have their own, smaller limit
    session: smtp.Session
    envelope: smtp.Envelope

    def __init__(self, config: Config, intake: Intake, sessions: set["Session"]) -> None:
        self._config = config
        self._intake = intake
        self._sessions = sessions
        super().__init__(
            _Hooks(config),
            data_size_limit=config.limits.mail_bytes,
            enable_SMTPUTF8=True,
            hostname=config.site.hostname,
            ident="ESMTP Taskgate",
        )

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._sessions.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._sessions.discard(self)

    def hang_up(self, reply: str) -> None:
        if self.transport:
            self._writer.write(f"{reply}\r\n".encode())
            self.transport.close()

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd would answer 500, which makes the sender give up on the mail."""
        if isinstance(error, TooLarge):
            return f"552 5.3.4 {error}"
        if isinstance(error, Unavailable):
            return f"451 4.3.0 {error}"
        log.error("smtp session broke", exc_info=error)
        return "451 4.3.0 a fault on our side; try again later"

    @smtp.syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        if not self.envelope.rcpt_tos:
            await self.push("503 5.5.1 no valid recipients")
            return
        try:
            with self._intake.traffic.admit(), self._intake.budget.hold() as hold:
                await self.push("354 End data with <CR><LF>.<CR><LF>")
                mail = await read_data(self._reader, self._config.limits.mail_bytes, hold)
                receipts = await self._intake.accept(self._requests(mail))
                await self.push(f"250 2.0.0 committed as {receipts[0].delivery_id}")
        finally:
            self.envelope = smtp.Envelope()

    def _requests(self, mail: bytes) -> list[tuple[Adapter[Any], Request]]:
        """One for each source that the mail is for, with that source's recipients."""
        sender = self.envelope.mail_from or ""
        envelope = Envelope(
            mail_from="" if sender == "<>" else one_line(sender),
            recipients=[],
            peer=str(self.session.peer[0]) if self.session.peer else "",
            helo=one_line(self.session.host_name or ""),
        )
        return [
            (adapter, Request(mail, {"content-type": "message/rfc822"}, replace(envelope, recipients=recipients)))
            for adapter in self._config.adapters.values()
            if (recipients := [one_line(address) for address in self.envelope.rcpt_tos if adapter.accepts(address)])
        ]


class _Hooks:
    def __init__(self, config: Config) -> None:
        self._config = config

    async def handle_RCPT(
        self, server: Session, session: smtp.Session, envelope: smtp.Envelope, address: str, options: list[str]
    ) -> str:
        if not any(adapter.accepts(address) for adapter in self._config.adapters.values()):
            return "550 5.1.1 no source takes mail for this address"
        if len(envelope.rcpt_tos) >= self._config.limits.recipients:
            return "452 4.5.3 too many recipients; send the rest in another transaction"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"
