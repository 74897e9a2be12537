"""Reads bodies: text, JSON and forms."""

import base64
import codecs
import json
import math
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any
from urllib.parse import parse_qsl

import msgspec
import webencodings

from gateway.errors import Malformed
from gateway.text import storable, storable_json

JSON_DEPTH = 200
FORM_FIELDS = 10_000
# Senders who name these mean the superset.
_SUPERSETS = {
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "iso-2022-jp": "iso2022_jp_ext",
    "unicode-1-1-utf-7": "utf-7",
}
# Python's codecs include some that are not charsets, such as "hex" and "punycode".
_CHARSET = re.compile(r"utf|cp\d|iso|euc|gb|big5|shift|hz|johab|koi|mac|tis")


def decode_text(data: bytes, label: str | None = None) -> str:
    """Text labelled ASCII, or not at all, is UTF-8 or Western: naming those leaves nothing to be guessed."""
    if encoding := _encoding(label or ""):
        return webencodings.decode(data, encoding)[0]
    if data.isascii():
        return data.decode()
    from bs4 import UnicodeDammit  # slow to import

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


@lru_cache(maxsize=256)
def _encoding(label: str) -> webencodings.Encoding | None:
    """Labels mean what they do to a browser; mail also uses a few that browsers refuse, such as UTF-7."""
    name = label.strip(" \t\"'").lower()
    if name in ("", "us-ascii", "ascii", "ansi_x3.4-1968") or not name.isascii():
        return None
    web = webencodings.lookup(name)
    if web and web.name not in ("replacement", "x-user-defined", *_SUPERSETS):
        return web
    try:
        codec = codecs.lookup(_SUPERSETS.get(web.name if web else name, name))
    except (LookupError, ValueError):
        return None
    return webencodings.Encoding(name, codec) if _CHARSET.match(codec.name) else None


def _as_utf8(data: bytes, charset: str | None) -> bytes:
    """Java's libraries label UTF-8 as ISO-8859-1 by default, so the label counts only for bytes that are not UTF-8."""
    is_utf8 = data.decode(errors="ignore").encode() == data and b"\x1b" not in data
    return data if is_utf8 else decode_text(data, charset).encode(errors="replace")


def parse_json(data: bytes, charset: str | None = None, *, floats: list[str] | None = None) -> Any:
    """The value, with no NUL or lone surrogate in its strings and null for NaN.

    `floats`, if given, gets the spelling of each number that is no integer.
    """
    if charset and (encoding := _encoding(charset)) and not encoding.name.startswith("utf"):
        data = _as_utf8(data, charset)
    read_float = _finite if floats is None else partial(_noted, floats)
    try:
        value = (_DECODER if floats is None else msgspec.json.Decoder(float_hook=read_float)).decode(data)
        may_be_unstorable = b"\\" in data and b"\\u0000" in data
    except (ValueError, RecursionError):
        value, may_be_unstorable = _parse_leniently(data, read_float), True
    if len(data) - len(data.replace(b"{", b"").replace(b"[", b"")) > JSON_DEPTH:  # several times as fast as `count`
        _check_depth(value)
    return storable_json(value) if may_be_unstorable else value


def _parse_leniently(data: bytes, read_float: Callable[[str], float | None]) -> Any:
    """Senders also write UTF-16, a byte-order mark, NaN, and line breaks inside strings."""
    try:
        decoder = json.JSONDecoder(strict=False, parse_float=read_float, parse_constant=read_float)
        return decoder.decode(data.decode(json.detect_encoding(data), "surrogatepass"))
    except RecursionError:
        raise Malformed(f"the JSON is nested deeper than {JSON_DEPTH} levels") from None
    except UnicodeDecodeError as error:
        raise Malformed(f"the JSON is not UTF-8 (at byte {error.start})") from None
    except ValueError as error:
        raise Malformed(f"the body is not valid JSON: {error}") from None


def _finite(text: str) -> float | None:
    """1e999 reads as infinity, which cannot be written back as JSON."""
    number = float(text)
    return number if math.isfinite(number) else None


_DECODER = msgspec.json.Decoder(float_hook=_finite)  # making one takes longer than reading a small body


def _noted(floats: list[str], text: str) -> float | None:
    floats.append(text)
    return _finite(text)


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, list | dict)]
        if not containers:
            return
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise Malformed(f"the JSON is nested deeper than {JSON_DEPTH} levels")


def parse_form(data: bytes, charset: str | None = None) -> dict[str, Any]:
    """A URL-encoded form. A field that is given several times becomes a list."""
    try:
        pairs = parse_qsl(
            data.removeprefix(codecs.BOM_UTF8).decode("latin-1"), True, encoding="latin-1", max_num_fields=FORM_FIELDS
        )
    except ValueError:
        raise Malformed(f"the form has more than {FORM_FIELDS:,} fields") from None
    fields: dict[str, list[str]] = {}
    for pair in pairs:
        name, value = (storable(_as_utf8(text.encode("latin-1"), charset).decode()) for text in pair)
        fields.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def decode_base64(encoded: str, where: str) -> bytes:
    # Encoders wrap lines, and some use the URL-safe alphabet.
    plain = encoded.translate(str.maketrans("-_", "+/", " \t\r\n"))
    try:
        return base64.b64decode(plain + "=" * (-len(plain) % 4), validate=True)
    except ValueError:
        raise Malformed(f"{where} is not base64") from None
