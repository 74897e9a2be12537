import asyncio
import os
import platform
from contextlib import ExitStack

import pytest

from benchmarks.support.memory import resident_mib
from gateway.config import Limits
from gateway.errors import Unavailable
from gateway.intake.budget import HUGE_BYTES, SMALL_BYTES, Budget


async def test_huge_inputs_take_turns_and_others_do_not_wait():
    budget = Budget(Limits())
    with budget.reserve() as first, budget.reserve() as second, budget.reserve() as smaller:
        first.add(HUGE_BYTES + 1)
        second.add(HUGE_BYTES + 1)
        smaller.add(HUGE_BYTES)
        await first.wait_if_huge()
        waiting = asyncio.create_task(second.wait_if_huge())
        await asyncio.create_task(smaller.wait_if_huge())
        assert not waiting.done()
        first.release()
        await waiting
    assert not budget.huge_lock.locked()


def test_stalled_small_bodies_leave_room_for_a_whole_one():
    budget = Budget(Limits())
    with ExitStack() as stack:
        holds = [stack.enter_context(budget.reserve()) for _ in range(3000)]
        with pytest.raises(Unavailable):
            [reservation.add(SMALL_BYTES, unfinished=True) for reservation in holds]
        holds[-1].add(SMALL_BYTES)
        assert holds[-1].size == SMALL_BYTES


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators return memory by themselves")
async def test_memory_that_refused_senders_left_is_returned_before_a_huge_input_is_read():
    blocks = [b"x" * 100_000 for _ in range(1000)]
    del blocks[:-1]  # the last pins the others in the heap
    before = resident_mib(os.getpid())
    with Budget(Limits()).reserve() as reservation:
        reservation.add(HUGE_BYTES + 1)
        await reservation.wait_if_huge()
    assert resident_mib(os.getpid()) < before - 50
