"""Has a program work in a fresh git worktree, on a branch for each task, and tests what it has changed."""

import asyncio
import hashlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from gateway.adapter import decode_text
from gateway.agents.backend import LiveRun
from gateway.agents.local import Desk, Program
from gateway.agents.process import run_command
from gateway.agents.report import Report, as_attachment
from gateway.client.brief import fence
from gateway.errors import ConfigError, PermanentFailure, TemporaryFailure
from gateway.text import code_span, more_ticks, one_line, readable_log

ROUNDS = 3  # of the program, while the tests fail
NO_SUCH_COMMAND = 127  # the shell's exit status
SHOWN_BYTES = 60_000  # a longer diff is only attached
_ADVICE = (
    "## Where you work\n\nThe current folder is a git worktree, with any earlier work on this task. "
    "Change its files. Do not commit or push: that is done for you. End with a short account of the whole change, "
    "earlier work included: it may be published.\n"
)


async def git(folder: Path, *arguments: str, check: bool = True) -> bytes:
    """Without hooks, since the agent can write them. With `check` off, a failure gives no bytes."""
    process = await asyncio.create_subprocess_exec(
        *("git", "-c", "core.hooksPath=/dev/null", "-C", str(folder), *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
    )
    output, errors = await process.communicate()
    if process.returncode and check:
        raise TemporaryFailure(f"git {arguments[0]} failed: {one_line(decode_text(errors))}")
    return b"" if process.returncode else output


async def _commit_of(folder: Path, name: str) -> str:
    return (await git(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", check=False)).decode().strip()


@dataclass(frozen=True)
class InWorktree:
    program: Program
    repository: Path
    test: str | None = None
    proposes_pull_request: bool = False
    _preparing: asyncio.Lock = field(default_factory=asyncio.Lock)  # two fetches at once fail on git's own locks

    async def check(self) -> None:
        if not await _commit_of(self.repository, "HEAD"):
            raise ConfigError(f"--repo: {self.repository} is not a git repository with a commit")

    async def work_at(self, desk: Desk, run: LiveRun) -> Report:
        branch, tree = f"taskgate/{run.claim.task.id}", desk.folder / "worktree"
        try:
            async with self._preparing:
                base = await self._check_out(branch, tree)
            run.log.line(f"> on the branch {branch}")
            desk = replace(desk, cwd=tree, env=desk.env | {"PWD": str(tree)}, brief=f"{desk.brief}\n{_ADVICE}")
            return await self._change(desk, run, branch, base)
        finally:
            await git(self.repository, "worktree", "remove", "--force", str(tree), check=False)

    async def _check_out(self, branch: str, tree: Path) -> str:
        """Returns the commit at which the branch left the default one."""
        default = "HEAD"
        if await _commit_of(self.repository, "origin/HEAD"):
            await git(self.repository, "fetch", "--quiet", "origin")
            default = "origin/HEAD"
        if not await _commit_of(self.repository, f"refs/heads/{branch}"):
            await git(self.repository, "branch", "--no-track", branch, default)
        # Forced, since the worktree of a runner that was killed still has this branch.
        await git(self.repository, "worktree", "add", "--force", "--quiet", str(tree), branch)
        return (await git(self.repository, "merge-base", default, branch)).decode().strip()

    async def _change(self, desk: Desk, run: LiveRun, branch: str, base: str) -> Report:
        task, failure = run.claim.task, None
        for _ in range(ROUNDS):
            brief = desk.brief + (f"\n## The tests fail on your change\n\n{fence(failure)}\n" if failure else "")
            report = await self.program.work_at(replace(desk, brief=brief), run)
            await _commit(desk.cwd, branch, base, task.subject)
            if report.blocked or report.subtasks:
                return report
            diff = await git(desk.cwd, "diff", "--binary", "--no-color", "--no-ext-diff", "--no-textconv", base, "HEAD")
            patch = as_attachment("change.diff", "text/x-diff", diff)
            if not diff or (task.result and any(_is_same(diff, file.sha256) for file in task.result.attachments)):
                raise PermanentFailure(f"The agent changed nothing. It said: {report.headline}")
            if not (failure := await self._run_tests(desk, run)):
                break
        else:
            raise PermanentFailure(f"The tests still fail after {ROUNDS} rounds. The work is on {branch}.\n{failure}")
        commit = await _commit_of(desk.cwd, "HEAD")
        if self.proposes_pull_request:
            request = {"branch": branch, "commit": commit, "title": task.subject, "body": report.content or ""}
            report.action = {"pull_request": request}
        tests = f"{code_span(self.test)} passed." if self.test else "No tests were run."
        stat = decode_text(await git(desk.cwd, "diff", "--stat", "--no-color", base, "HEAD"), "utf-8")
        shown = decode_text(diff, "utf-8") if len(diff) <= SHOWN_BYTES else stat
        ticks = more_ticks(shown, at_least=3)
        # Ours comes first, where no fence that the agent leaves open can hide it.
        facts = f"Commit `{commit[:12]}` on `{branch}`. {tests}\n\n{ticks}diff\n{shown}{ticks}"
        report.summary, report.content = report.headline, f"{facts}\n\n{report.content or ''}".strip()
        report.attachments.append(patch)
        return report

    async def _run_tests(self, desk: Desk, run: LiveRun) -> str | None:
        """The end of their output, if they fail."""
        if not self.test:
            return None
        run.log.line(f"\n> testing: {self.test}")
        ended = await run_command(["sh", "-c", f"exec >&2; {self.test}"], Path(os.devnull), desk.cwd, desk.env, run.log)
        # What the tests leave behind is no part of the change.
        await git(desk.cwd, "reset", "--quiet", "--hard")
        await git(desk.cwd, "clean", "--quiet", "-fd")
        failure = run.log.hidden(f"They {ended.how}.\n{readable_log(ended.stderr)}") if ended.status else None
        if ended.status == NO_SUCH_COMMAND:  # more rounds of the agent would not mend that
            raise PermanentFailure(f"The tests cannot be run: check --test. {failure}")
        return failure


def _is_same(content: bytes, sha256: str | None) -> bool:
    return hashlib.sha256(content).hexdigest() == sha256


async def _commit(tree: Path, branch: str, base: str, subject: str) -> None:
    """As one commit on the base. Earlier attempts would be pushed with it, and no reviewer has seen those."""
    await git(tree, "reset", "--quiet", "--soft", base)
    await git(tree, "add", "--all")
    if await git(tree, "status", "--porcelain"):
        has_author = await git(tree, "config", "user.email", check=False)
        author = [] if has_author else ["-c", "user.name=Taskgate", "-c", "user.email=taskgate@localhost"]
        await git(tree, *author, "commit", "--quiet", f"--message={one_line(subject, 72)}")
    await git(tree, "update-ref", f"refs/heads/{branch}", "HEAD")  # in case the agent has changed branches
