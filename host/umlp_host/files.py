"""Writing a file without endangering the one that it replaces."""

from pathlib import Path

from umlp.format import MAGIC

from .errors import UmlpError


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise UmlpError(f"{path}: there is no such folder")


def check_model_destination(path: Path) -> None:
    """Refuse now what would fail, or destroy other data, only after the work."""
    check_folder(path)
    if path.is_file() and path.suffix != ".umlp":
        with path.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise UmlpError(f"{path} exists and is not a model: give -o a name ending in .umlp")


def write_atomically(path: Path, content: bytes) -> None:
    unfinished = path.with_name(path.name + ".unfinished")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
