"""The lifecycle page shows exactly the moves that the transition table allows."""

import re
from pathlib import Path

import pytest

from gateway.core.transitions import ENDED, MOVES, OPEN
from gateway.model import Status

PAGE = (Path(__file__).parents[1] / "docs" / "lifecycle.md").read_text("utf-8")
NEVER_IN = {
    "proposal": {Status.ASSIGNED, Status.IN_PROGRESS, Status.IN_REVIEW},
    "external": {Status.QUEUED, Status.PROCESSING, Status.PENDING_APPROVAL},
}


def section(title):
    return PAGE.split(f"### {title}\n")[1].split("\n#")[0]


def statuses(text):
    return {Status(name) for name in re.findall(r"\b[A-Z_]{2,}\b", text)}


def tabled_moves():
    return re.findall(r"^\| `(\w+)` \| (.+) \| (.+) \|$", section("In both flows"), re.MULTILINE)


@pytest.mark.parametrize("flow", NEVER_IN)
def test_each_drawing_has_all_moves_of_its_flow_and_no_others(flow):
    arrows = re.findall(r"(\w+) --> (\w+):?(.*)", section(flow.title()))
    drawn = {(source, verb.strip(), target) for source, target, verbs in arrows for verb in verbs.split(",")}
    tabled = {verb for verb, *_ in tabled_moves()}
    assert drawn == {
        (source, verb, move.target(flow))
        for verb, move in MOVES.items()
        if verb not in tabled
        for source in move.sources - NEVER_IN[flow]
    }


def test_the_moves_from_many_statuses_are_tabled_as_they_are():
    assert tabled_moves()
    for verb, sources, targets in tabled_moves():
        given, _, excepted = sources.partition("but not")
        assert (statuses(given) | (OPEN if "open" in given else set())) - statuses(excepted) == MOVES[verb].sources
        assert statuses(targets) == {MOVES[verb].proposal, MOVES[verb].external}


def test_the_ends_are_named():
    assert statuses(section("In both flows").split("are ends")[0]) == ENDED


def test_each_move_without_a_call_is_explained():
    explained = re.findall(
        r"`(\w+)`(?=[^|\n]*\|[^|\n]+\|$)", section("In both flows").split("no call")[1], re.MULTILINE
    )
    assert set(explained) == {verb for verb, move in MOVES.items() if move.party == "gateway"}
