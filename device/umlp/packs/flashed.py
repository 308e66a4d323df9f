"""How lib/umlp.mpy starts. That one file is the package's __init__, and then a pack of the rest."""

from .mounting import FOLDER, Packs

try:  # noqa: SIM105
    __import__("vfs").mount(Packs((__file__,)), FOLDER)
except OSError:
    pass  # umlp was imported before, and then dropped from sys.modules
__path__ = FOLDER
