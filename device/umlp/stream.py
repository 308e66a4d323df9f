"""Runs a network whose weights stay in its file, one block at a time through one buffer."""

from .kernels import kernel

if False:
    from io import BufferedReader

    from .kernels import Program, Step, Values


class Stream:
    """Stands in for the kernel's `link` and `run`. Streamed layers are a network's first ones."""

    def __init__(self, file: "BufferedReader", start: int, largest: int) -> None:
        self.file = file
        self.start = start
        self._buffer = bytearray(largest)
        self._views: dict[int, memoryview] = {}

    def view(self, size: int) -> memoryview:
        """Where every block of this size will be read to."""
        return self._views.setdefault(size, memoryview(self._buffer)[:size])

    def owns(self, block: object) -> bool:
        return type(block) is memoryview and self._views.get(len(block)) is block

    def read(self, view: memoryview) -> None:
        if self.file.readinto(view) != len(view):
            raise ValueError("the model's file has changed")

    def link(self, work: "Values", steps: "list[Step]") -> "Program":
        """Cut the steps before each one that needs a block: (first part, views, other parts)."""
        views, parts, start = [], [], 0
        for index, step in enumerate(steps):
            for word in step:
                if self.owns(word):
                    views.append(word)
                    parts.append(kernel.link(work, steps[start:index]))
                    start = index
        parts.append(kernel.link(work, steps[start:]))
        return parts.pop(0), views, parts

    def run(self, program: "Program", x: object) -> int:
        first, views, parts = program
        result: int = kernel.run(first, x)
        if result >= 0:
            self.file.seek(self.start)
            for index in range(len(views)):
                self.read(views[index])
                result = kernel.run(parts[index], None)
        return result
