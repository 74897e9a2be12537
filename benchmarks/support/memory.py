"""The memory and CPU time of a process and its descendants, from Linux's /proc."""

import math
import os
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

FAMILY_SECONDS = 0.25  # how often to look for new processes


def proportional_mib(pid: int) -> float:
    """Shared pages are split among their users, which is fair to a server of many processes."""
    return _number(pid, "smaps_rollup", "Pss") / 1024


def resident_mib(pid: int) -> float:
    """Cheap to read, so it can be sampled often. Shared pages count in full."""
    return _number(pid, "status", "VmRSS") / 1024


def high_water_mib(pid: int) -> float:
    """The most that the process ever had resident."""
    return _number(pid, "status", "VmHWM") / 1024


def cpu_seconds(root: int) -> float:
    """With that of descendants that have ended."""
    ticks = 0
    for pid in family(root):
        with suppress(FileNotFoundError, ProcessLookupError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _number(pid: int, file: str, field: str) -> int:
    with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        if found := re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def family(root: int) -> list[int]:
    parents = {int(path.name): _number(int(path.name), "status", "PPid") for path in Path("/proc").glob("[0-9]*")}
    members = [root]
    for member in members:
        members += [pid for pid, parent in parents.items() if parent == member]
    return members


class PeakMemory:
    """The highest resident size of the family, for the length of a `with` block."""

    def __init__(self, root: int, every: float) -> None:
        self.mib = 0.0
        self._root, self._every = root, every
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._done.is_set():
            members = family(self._root)
            for _ in range(math.ceil(FAMILY_SECONDS / self._every)):
                self._done.wait(self._every)
                self.mib = max(self.mib, sum(map(resident_mib, members)))
