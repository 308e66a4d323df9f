"""Makes the committed files that follow from others. `make kernels` runs this."""

import json
from importlib.metadata import version

from ..compiler import viper_module
from .sources import DEVICE, families, sources

_BOARD_WORD = 4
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
    files = {f"kernels/viper/{path.name}": viper_module(path, word) for path in families()}
    return files | {"kernels/viper/addresses.py": _ADDRESSES.format(word=word)}


def generated() -> dict[str, str]:
    """Each file's text, by its path in a checkout."""
    viper = viper_files(_BOARD_WORD)
    names = sorted({*sources("viper", "plain"), *viper})
    urls = ",\n".join(f"    {json.dumps([f'umlp/{n}', f'device/umlp/{n}'])}" for n in names)
    package = f'{{\n  "version": "{version("umlp")}",\n  "urls": [\n{urls}\n  ]\n}}\n'
    return {f"device/umlp/{name}": text for name, text in viper.items()} | {"package.json": package}


if __name__ == "__main__":
    for name, text in generated().items():
        (DEVICE.parents[1] / name).write_text(text, "utf-8", newline="\n")
