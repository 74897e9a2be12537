"""Whether a text addresses us."""

import re


def mentions(text: str, names: list[str]) -> bool:
    if not names:
        return False
    pattern = re.compile(rf"(?<![a-z0-9/@])(?:{'|'.join(map(re.escape, names))})(?![a-z0-9]|[-_/][a-z0-9])", re.I)
    return bool(pattern.search(text) and pattern.search(_own_words(text)))


def _own_words(markdown: str) -> str:
    """Without code, quotations, and the hidden comments of issue templates."""
    from markdown_it import MarkdownIt  # slow to import, and seldom needed

    words, quoted = [], 0
    for block in MarkdownIt().parse(markdown):
        if block.tag == "blockquote":
            quoted += block.nesting
        elif not quoted and block.type == "html_block":
            words.append(block.content)
        elif not quoted:
            words += [span.content for span in block.children or [] if span.type in ("text", "html_inline")]
    return re.sub(r"(?is)<!--.*?(?:-->|\Z)|<(code|pre|blockquote)\b.*?(?:</\1>|\Z)", " ", " ".join(words))
