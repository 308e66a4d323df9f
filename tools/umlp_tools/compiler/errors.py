"""The compiler's one error."""

from pathlib import Path


class CompileError(Exception):
    """The source asks for something that the dialect does not have."""

    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(f"{path}:{line}: {message}")
        self.path, self.line = path, line


class Refusal(Exception):
    """Raised where the place is not known. A caller that knows it makes this a CompileError."""
