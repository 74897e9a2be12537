import itertools
import sys

import nh3
import pytest

from gateway.console.markdown import markdown


@pytest.mark.parametrize(
    "text",
    [
        "[x]: needle",
        "<!-- needle -->",
        "![needle](http://example.org/a.png)",
        "| a |\n|---|\n| b | needle |",
        "```a needle\ncode\n```",
        "[a](needle)",
        '[a](http://example.org "needle")',
        "[](http://example.org/needle)",
        "[a](javascript:needle)",
        ">" * 40 + " needle",
        ">\t" * 40 + "needle",
        "".join(f"{'  ' * depth}- a\n" for depth in range(30)) + " " * 60 + "- needle",
        "a " * 20_000 + "needle",
    ],
    ids=lambda text: text[:20],
)
def test_a_reviewer_sees_all_the_text_that_a_worker_saw(text):
    assert "needle" in nh3.clean(str(markdown(text)), tags=set())


def test_usual_markdown_is_formatted():
    text = "# Hi\n\n**b**old &amp; [é](https://example.org/é%20b) www.example.org\n\n"
    text += "1. a\n2. b\n\n```py\nx\n```\n\n|a|\n|-|\n|1|"
    shown = str(markdown(text))
    assert [tag for tag in ("<h4", "<strong", "<a href", "<ol", "<code", "<table") if tag not in shown] == []


def test_a_sparse_table_does_not_swell_the_page():
    text = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "b\n" * 250
    assert len(str(markdown(text))) < 20 * len(text)


def calls_to_render(text):
    markdown("www.example.org")  # the first call compiles patterns
    calls = itertools.count()
    sys.setprofile(lambda *_: next(calls))
    try:
        markdown(text)
    finally:
        sys.setprofile(None)
    return next(calls)


@pytest.mark.parametrize("unit", ["[", "[a](", "*a_ ", "`a``", "a@b.co ", "http://a.b ", "> a\n", "<a", "a|b\n-|-\n"])
def test_work_grows_in_step_with_length(unit):
    assert calls_to_render(unit * 400) < 6 * calls_to_render(unit * 100)
