"""Hands mail to the relay, and says in the relay's words why it would not take it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from aiosmtplib import SMTP, SMTPAuthenticationError, SMTPException, SMTPRecipientRefused, SMTPResponseException

from adapters.email.mailbox.settings import is_loopback
from adapters.email.mailbox.tokens import Tokens
from adapters.email.settings import EmailConfig
from gateway.adapter import PermanentFailure, TemporaryFailure, one_line

_PORTS = {"smtp": 25, "smtps": 465}
_QUIT_SECONDS = 2


@asynccontextmanager
async def connected(config: EmailConfig, own_name: str, tokens: Tokens | None = None) -> AsyncIterator[SMTP]:
    if not config.relay:
        raise PermanentFailure("the source has no relay")
    url = urlsplit(config.relay)
    host = url.hostname or ""
    client = SMTP(
        hostname=host,
        port=url.port or _PORTS[url.scheme],
        local_hostname=own_name,
        use_tls=url.scheme == "smtps",
        validate_certs=not is_loopback(host),
    )
    try:
        await client.connect()
        await _log_in(client, config, host, tokens)
        yield client
    except SMTPResponseException as error:
        failure = PermanentFailure if _is_final(error) else TemporaryFailure
        raise failure(f"the relay answered {_words(error)}") from None
    except (SMTPException, OSError) as error:
        raise TemporaryFailure(f"the connection to the relay {config.relay} failed: {error}") from None
    finally:
        # A mail that was taken stays taken, however the goodbye goes.
        with suppress(SMTPException, OSError):
            await client.quit(timeout=_QUIT_SECONDS)
        client.close()


async def _log_in(client: SMTP, config: EmailConfig, host: str, tokens: Tokens | None) -> None:
    if client.is_ehlo_or_helo_needed:
        await _greet(client)
    user, password = config.relay_username or config.login, config.relay_password
    if not config.relay_username:
        # With no login of its own, it gets the mailbox's, if it is the same provider's and asks for one.
        if config.mailbox and config.relay_is_the_mailboxes and client.supported_auth_methods:
            password = config.mailbox.password
        if not password and not (tokens and "xoauth2" in client.server_auth_methods):
            return
    if not (is_encrypted(client) or is_loopback(host)):
        raise PermanentFailure("the relay does not offer STARTTLS, so the password was not sent")
    if tokens and not password:
        await _log_in_by_token(client, user, tokens)
    elif password and client.supported_auth_methods:
        await client.login(user, password.get_secret_value())
    else:
        raise PermanentFailure("the relay offers no login by password, but relay_username is set")


async def _log_in_by_token(client: SMTP, user: str, tokens: Tokens) -> None:
    token = await tokens.get()
    try:
        await client.auth_xoauth2(user, token)
    except SMTPAuthenticationError:  # it may have been revoked before its time
        await client.auth_xoauth2(user, await tokens.get(refused=token))


async def _greet(client: SMTP) -> None:
    try:
        await client.ehlo()
    except SMTPResponseException:
        await client.helo()


def is_encrypted(client: SMTP) -> bool:
    return client.get_transport_info("sslcontext") is not None


async def hand_over(client: SMTP, sender: str, recipients: list[str], mail: bytes) -> None:
    international = not mail.isascii()
    if international and not client.supports_extension("smtputf8"):
        raise PermanentFailure("an address is not ASCII before its @, and the relay does not offer SMTPUTF8")
    await client.mail(sender, options=["SMTPUTF8", "BODY=8BITMIME"] if international else [], encoding="utf-8")
    refused = {one: error for one in recipients if (error := await _offer(client, one))}
    reasons = "; ".join(f"{one} with {_words(error)}" for one, error in refused.items())
    # Nobody gets it yet, so that the next attempt repeats it to nobody.
    if not all(map(_is_final, refused.values())):
        raise TemporaryFailure(f"the relay put off {reasons}")
    if accepted := [one for one in recipients if one not in refused]:
        await client.data(mail)
    if refused:
        sent = f"it was sent to {', '.join(accepted)}, but " if accepted else ""
        raise PermanentFailure(f"{sent}the relay refused {reasons}")


async def _offer(client: SMTP, recipient: str) -> SMTPRecipientRefused | None:
    try:
        await client.rcpt(recipient, encoding="utf-8")
    except SMTPRecipientRefused as refusal:
        return refusal
    return None


def _is_final(error: SMTPResponseException) -> bool:
    return error.code >= 500


def _words(error: SMTPResponseException) -> str:
    return one_line(f"{error.code} {error.message}")
