"""What to say when the heap is too small."""

import gc

CODE_HEAP = 18000  # the most that borrowed code needs while it runs, the first time


def no_room(error: MemoryError) -> MemoryError:
    """Code that knows how many bytes it needs raises MemoryError with that number."""
    needed = error.args[0] if error.args and type(error.args[0]) is int else CODE_HEAP
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" if free >= needed else ""
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))
