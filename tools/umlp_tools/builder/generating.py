"""Makes the committed files that follow from others. `make kernels` runs this."""

from ..compiler.layouts import layouts_module
from . import mip
from .sources import DEVICE
from .viper import viper_files

_BOARD_WORD = 4


def generated() -> dict[str, str]:
    """Each text file, by its path in a checkout."""
    viper = viper_files(_BOARD_WORD)
    modules = viper | {"kernels/layouts.py": layouts_module()}
    return {f"device/umlp/{name}": text for name, text in modules.items()} | mip.packages(viper)


if __name__ == "__main__":
    texts = {name: text.encode() for name, text in generated().items()}
    for name, content in (texts | mip.packs()).items():
        path = DEVICE.parents[1] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
