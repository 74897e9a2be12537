"""A setting of the allocator, for each process that handles input."""


def reuse_large_blocks() -> None:
    """glibc keeps freed blocks up to the largest size that it has seen freed. Others go back to the system, and the
    next buffer then costs a page fault for every 4 KB."""
    bytes(16 * 1024 * 1024)
