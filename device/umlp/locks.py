"""Locks, whether or not the firmware has threads. Callbacks can interrupt a call on any."""

try:
    from _thread import allocate_lock as allocate_lock
    from _thread import get_ident as get_ident
except ImportError:

    class allocate_lock:  # type: ignore[no-redef]
        def __init__(self) -> None:
            self._is_free = True

        def acquire(self, wait: int = 1) -> bool:
            was_free, self._is_free = self._is_free, False
            return was_free

        def release(self) -> None:
            self._is_free = True

    def get_ident() -> int:
        return 0
