"""The viper tier's generated modules."""

from ..compiler import viper_module
from .sources import families

_MACHINE_ONLY = ("cores",)
_ADDRESSES = """\
# Generated. The modules here are for words of this many bytes.
import micropython

GENERATED_FOR = {word}


@micropython.viper
def address(buffer: ptr8) -> uint:
    return uint(buffer)
"""


def viper_files(word: int) -> dict[str, str]:
    """The viper tier's generated modules, for a machine with words of that many bytes."""
    paths = (path for path in families() if path.stem not in _MACHINE_ONLY)
    files = {f"kernels/viper/{path.name}": viper_module(path, word) for path in paths}
    return files | {"kernels/viper/addresses.py": _ADDRESSES.format(word=word)}
