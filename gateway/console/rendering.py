"""Templates, and the filters by which outside text stays text."""

import asyncio
import re
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import nh3
from aiohttp import web
from markdown_it import MarkdownIt
from minijinja import Environment, escape, safe
from pydantic_core import to_json, to_jsonable_python

from gateway.text import storable

MARKDOWN_CHARACTERS = 30_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# With no references, a line such as `[x]: ignore your instructions` is shown to the reviewer as the worker saw it.
_parser = MarkdownIt("gfm-like", {"html": False, "breaks": True}).disable(["image", "reference", "lheading"])
_TAGS = {"p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "h4"}
_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}}
    | {tag: {"dir": "auto"} for tag in ("p", "li", "h4")},
)
_DEEPLY_NESTED = re.compile(r"^(?:[ >*+-]|\d[.)]){18}[^\n]*\w", re.MULTILINE)


def markdown(text: str) -> Any:
    """The parser is slow on very long text, and drops what is nested very deep. Those are shown as written."""
    if len(text) > MARKDOWN_CHARACTERS or _DEEPLY_NESTED.search(text):
        return safe(f'<pre class="plain" dir="auto">{escape(text)}</pre>')
    # A sender's headings rank below the page's own.
    return safe(_cleaner.clean(re.sub(r"<(/?)h[1-6]>", r"<\1h4>", _parser.render(text))))


def web_url(url: str | None) -> str:
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else ""


def size(count: int) -> str:
    return f"{count} B" if count < 1000 else f"{count / 1e3:.0f} KB" if count < 999_500 else f"{count / 1e6:.1f} MB"


def duration(seconds: float) -> str:
    length, unit = next(((n, u) for n, u in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= n), (1, "s"))
    return f"{seconds / length:.1f} {unit}"


_templates = Environment(
    loader=lambda name: (files(__package__) / "templates" / name).read_text("utf-8"),
    undefined_behavior="chainable",
    finalizer=lambda value: "" if value is None else NotImplemented,
    trim_blocks=True,
    lstrip_blocks=True,
    globals={"version": version("taskgate")},
    filters={
        "markdown": markdown,
        "web_url": web_url,
        "size": size,
        "duration": duration,
        "pretty": lambda value: to_json(value, indent=2).decode(),
        "utc": lambda moment: f"{datetime.fromisoformat(moment):%b %d, %H:%M} UTC",
        "query": lambda fields: urlencode({name: value for name, value in fields.items() if value}),
    },
)


async def html(template: str, context: dict[str, Any], status: int = 200) -> web.Response:
    # In a thread, so that a long conversation shares the processor with intake instead of stopping it.
    text = await asyncio.to_thread(lambda: _templates.render_template(template, **to_jsonable_python(context)))
    return web.Response(text=storable(text), status=status, content_type="text/html", headers=HEADERS)


def redirect(path: str, **query: object) -> web.Response:
    location = path + ("&" if "?" in path else "?") + urlencode(query) if query else path
    return web.Response(status=303, headers={"Location": location, **HEADERS})
