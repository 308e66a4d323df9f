"""What to say when the heap is too small."""

import gc

CODE_HEAP = 18000  # the most that borrowed code needs while it runs, the first time


def no_room(needed: int) -> MemoryError:
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" if free >= needed else ""
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))
