"""What to say when the heap is too small."""

import gc

# What borrowed code needs while it runs, the first time: to load, and to create or train.
CODE_HEAP = 18000
MOST_CODE_HEAP = 26000


def no_room(error: MemoryError) -> MemoryError:
    """Code that knows how many bytes it needs raises MemoryError with that number."""
    needed = error.args[0] if error.args and type(error.args[0]) is int else MOST_CODE_HEAP
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" if free >= needed else ""
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))
