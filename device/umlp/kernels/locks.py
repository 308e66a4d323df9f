"""The viper and plain tiers' lock. Even with no threads, a callback can interrupt a call."""

try:
    from _thread import allocate_lock as allocate_lock
except ImportError:

    class allocate_lock:  # type: ignore[no-redef]
        def __init__(self) -> None:
            self._is_free = True

        def acquire(self, wait: int = 1) -> bool:
            was_free, self._is_free = self._is_free, False
            return was_free

        def release(self) -> None:
            self._is_free = True
