"""A board's littlefs image, read and written on the host, which is far quicker than its UART."""

import posixpath

from littlefs import LittleFS, UserContext

from .machines import BLOCK_BYTES, PARTITION_BYTES


def files(image):
    volume = _mount(image)
    found = {}
    for folder, _, names in volume.walk("/"):
        for name in names:
            path = posixpath.join(folder, name)
            with volume.open(path, "rb") as file:
                found[path.lstrip("/")] = file.read()
    return found


def changes(image, new_files):
    """The (offset, block) pairs that add `new_files` to `image`, or to an empty volume if None."""
    volume = _mount(image)
    for path, content in new_files.items():
        if folder := posixpath.dirname(path).strip("/"):
            volume.makedirs(folder, exist_ok=True)
        with volume.open(path, "wb") as file:
            file.write(content)
    before = image or b"\xff" * PARTITION_BYTES
    for offset in range(0, PARTITION_BYTES, BLOCK_BYTES):
        block = bytes(volume.context.buffer[offset : offset + BLOCK_BYTES])
        if block != before[offset : offset + BLOCK_BYTES]:
            yield offset, block


def _mount(image):
    context = UserContext(buffer=bytearray(image or b"\xff" * PARTITION_BYTES))
    # The sizes that MicroPython's VfsLfs2 defaults to.
    volume = LittleFS(
        context,
        mount=False,
        block_size=BLOCK_BYTES,
        block_count=PARTITION_BYTES // BLOCK_BYTES,
        read_size=32,
        prog_size=32,
        cache_size=128,
        lookahead_size=32,
    )
    if image is None:
        volume.format()
    volume.mount()
    return volume
