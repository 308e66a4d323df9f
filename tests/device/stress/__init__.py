"""The device library on damaged files and in too little memory."""

from pathlib import Path


def on_device_files():
    """The modules of on_device/, ready for `device.put`."""
    paths = Path(__file__).with_name("on_device").glob("*.py")
    return {f"lib/{path.name}": path.read_bytes() for path in paths}
