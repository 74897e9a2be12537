"""When the allocator keeps freed memory, and when it gives it back."""

import ctypes


def reuse_large_blocks() -> None:
    """glibc keeps freed blocks up to the largest size that it has seen freed. Others go back to the system, and the
    next buffer then costs a page fault for every 4 KB."""
    bytes(16 * 1024 * 1024)


def return_free_blocks() -> None:
    """By itself glibc returns only the end of its heap, so one block in use pins all the free ones below it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
