"""Takes the quoted history out of a reply. Where a person may have written a line, it stays.

Patterns see only a few short lines at a time, which keeps the time linear.
"""

import re
from dataclasses import dataclass
from itertools import groupby

_LONGEST_MARKER = 400
_WRAPPED_LINES = 4
_HEADER_LINES = 8
_TAG = r"(?:\[[^\]]{0,60}\] ?){0,3}"
_FORWARD_SUBJECT = re.compile(
    rf"{_TAG}\[?(?:fwd?|wg|tr|rv|enc|i|vb|vl|vs|pd|doorst|ilt|пересл|转发|轉寄|転送|전달) ?[:\uff1a]", re.I
)
_REPLY_SUBJECT = re.compile(rf"{_TAG}(?:re|aw|sv|antw|odp|res|r|rif|ynt|回复|答复|回覆|返信|회신) ?[:\uff1a]", re.I)
_FORWARDED = re.compile(
    r"(?:begin |anfang der |début du |inicio del |início da |inizio )?"
    r"(?:forwarded message(?: from .*)?|forwarded by .*|weitergeleitete nachricht|weitergeleiteten nachricht"
    r"|message (?:transféré|réexpédié)|mensaje reenviado|mensagem (?:re)?encaminhada|messaggio inoltrato"
    r"|doorgestuurd bericht|vidarebefordrat (?:meddelande|mejl)|videresendt (?:melding|meddelelse|besked)"
    r"|wiadomość przekazana dalej|пересылаемое сообщение|пересланное сообщение|转发的?邮件|転送されたメッセージ)",
    re.I,
)
_ORIGINAL = re.compile(
    r"original message|reply message|ursprüngliche nachricht|original-?nachricht|message d.origine|message original"
    r"|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht|ursprungligt meddelande"
    r"|opprinnelig melding|oprindelig meddelelse|alkuperäinen viesti|wiadomość oryginalna|původní (?:zpráva|e-mail)"
    r"|исходное сообщение|原始邮件|元のメッセージ|원본 메시지",
    re.I,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|kirjoitti|napisał|pisze"
    r"|napsal|írta|a scris|yazdı|έγραψε|написала?|пишет|пише|menulis|đã viết|כתב|كتب)\b|写道|寫道|書きました|작성",
    re.I,
)
_OPENER = re.compile(r"(?:on|at|am|le|el|em|il|op|den|dne|dnia|w dniu|pada|vào) |在|\d", re.I)
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_DATE_AND_SENDER = re.compile(r"(?:\w{2,12}, )?\d.*<[^<>]*@[^<>]*> ?:?|.*\d:\d\d.*<[^<>]*@[^<>]*> ?:")
_HEADERS = {
    "from": "from|von|de|da|van|från|fra|od|lähettäjä|kimden|от|від|发件人|寄件者|差出人|보낸 사람",
    "date": "sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|data|inviato|verzonden|skickat|sendt|dato"
    "|wysłano|odesláno|lähetetty|gönderildi|отправлено|дата|发送时间|寄件日期|日期|送信日時|보낸 날짜",
    "subject": "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|aihe|konu|тема"
    "|主题|主旨|件名|제목",
}
_FROM, *_OTHER_HEADERS = (re.compile(rf"\**(?:{names})\**\s?[:\uff1a]", re.I) for names in _HEADERS.values())
# Outlook does not mark what it quotes, so answers typed into it can be known only by their announcement.
_POINTS_BELOW = re.compile(
    r"\b(?:below|in-?line|in (?:red|blue|green|bold|caps)|unten|in rot|ci-dessous|en rouge|abajo|en rojo|abaixo"
    r"|sotto|hieronder|nedan|nedenfor|poniżej|ниже)\b",
    re.I,
)
_DECORATION = " \t\xa0-_=*\\"


@dataclass
class _Run:
    """Consecutive lines that are all quoted, or all not."""

    quoted: bool
    lines: list[str]


def is_forward(subject: str) -> bool:
    return bool(_FORWARD_SUBJECT.match(subject))


def is_reply(subject: str) -> bool:
    return bool(_REPLY_SUBJECT.match(subject))


def unquote(body: str) -> str:
    """The body itself, if there is no history or nothing else."""
    lines = body.replace("\r\n", "\n").split("\n")
    end, forwarded = _end_of_own_text(lines)
    kept = lines if forwarded else _without_quotes(lines[:end])
    text = "\n".join(kept).strip("\n").rstrip()
    return text if len(kept) < len(lines) and text else body


def _end_of_own_text(lines: list[str]) -> tuple[int, bool]:
    """Where history without `>` marks starts, and whether the mail forwards something instead."""
    in_quote = points_below = False
    for at, line in enumerate(lines):
        if not line.strip():
            continue
        # Apple Mail puts a forward inside a quote. Further down in a quote, it is part of the history.
        if not in_quote and _FORWARDED.fullmatch(_bare(line.removeprefix(">")).rstrip(": \xa0")):
            return at, True
        in_quote = line.startswith(">")
        if in_quote:
            continue
        if not points_below and _starts_unmarked_history(lines, at):
            while at and not _bare(lines[at - 1]):
                at -= 1
            return at, False
        points_below = points_below or bool(_POINTS_BELOW.search(line))
    return len(lines), False


def _bare(line: str) -> str:
    return line.strip(_DECORATION) if len(line) <= _LONGEST_MARKER else "…"


def _starts_unmarked_history(lines: list[str], at: int) -> bool:
    line = _bare(lines[at])
    if _ORIGINAL.fullmatch(line) or (_FROM.match(line) and _is_header_block(lines[at : at + _HEADER_LINES])):
        following = (one for one in lines[at + 1 : at + 3] if one.strip())
        return not next(following, "").startswith(">")
    ends_as_one = line.endswith((":", "\uff1a")) or lines[at].startswith("--")
    if not (ends_as_one and _WROTE.search(line) and _ADDRESS.search(line) and _DATE.search(line)):
        return False
    # With marked quotes after it, what stands between them is an answer.
    following = (one for one in lines[at + 1 : at + _HEADER_LINES] if one.strip())
    return not any(one.startswith(">") for one in following)


def _is_header_block(lines: list[str]) -> bool:
    return all(any(header.match(line.lstrip()) for line in lines) for header in _OTHER_HEADERS)


def _runs(lines: list[str]) -> list[_Run]:
    """Blank lines go with the run before them. Fenced code is never a quote."""
    marks, quoted, fenced = [], False, False
    for line in lines:
        fenced ^= line.startswith("```")
        if line.strip():
            # An attribution may be wrapped just before the bracket that closes its address.
            quoted = line.startswith(">") and not fenced and (quoted or line.rstrip() not in (">:", "> wrote:"))
        marks.append(quoted)
    groups = groupby(zip(marks, lines, strict=True), key=lambda pair: pair[0])
    return [_Run(mark, [line for _, line in group]) for mark, group in groups]


def _without_quotes(lines: list[str]) -> list[str]:
    """Only the last quote can go: the ones before it are the questions that the text between them answers."""
    runs = _runs(lines)
    quotes = [at for at, run in enumerate(runs) if run.quoted]
    if not quotes:
        return lines
    before = [line for run in runs[: quotes[-1]] for line in run.lines]
    quote, after = runs[quotes[-1]].lines, [line for run in runs[quotes[-1] + 1 :] for line in run.lines]
    while before and not before[-1].strip():
        before.pop()
    attribution = _attribution_length(before)
    answered = bool(after) and after[0].rstrip() not in ("--", "\\--")
    if attribution or _is_attribution(quote[0].lstrip("> ")):
        is_history = len(quotes) == 1 or not answered or bool(attribution)
    else:
        introduced = bool(before) and before[-1].rstrip().endswith(":")
        is_history = not answered and not introduced
    if not is_history:
        return lines
    del before[len(before) - attribution :]
    while before and not _bare(before[-1]):
        before.pop()
    return [*before, "", *after] if after else before


def _attribution_length(lines: list[str]) -> int:
    """How many of the last lines are an "On Monday, Ana wrote:", which mail programs wrap anywhere."""
    shortest = 0
    for count in range(1, min(_WRAPPED_LINES, len(lines)) + 1):
        first = lines[-count].strip()
        if not first:
            break
        if not _is_attribution(text := " ".join(line.strip() for line in lines[-count:])):
            continue
        if _DATE.search(text):
            return count if count == 1 or _opens_attribution(first) else shortest
        shortest = shortest or count
    return shortest


def _opens_attribution(line: str) -> bool:
    """Otherwise it is the writer's own last line."""
    if _WROTE.search(line):
        return bool(_ADDRESS.search(line))
    return bool(_OPENER.match(line) and _DATE.search(line)) and not line.endswith((".", "!", "?"))


def _is_attribution(text: str) -> bool:
    if len(text) > _LONGEST_MARKER:
        return False
    text = text.strip()
    if (_DATE.search(text) and _DATE_AND_SENDER.fullmatch(text)) or _ORIGINAL.fullmatch(_bare(text)):
        return True
    named = _DATE.search(text) or _ADDRESS.search(text) or text.rpartition(" ")[0].istitle()
    return bool(named and text.endswith((":", "\uff1a")) and _WROTE.search(text))
