"""Saves the audio that a board prints as WAV files. See docs/developers/features.md."""

import binascii
import io
import itertools
import re
import wave
from pathlib import Path
from typing import NamedTuple, Self

from umlp_host.data.audio import HIGHEST_RATE
from umlp_host.errors import UmlpError

_LINE = re.compile(r"(pcm (\d{1,9}) (\d{1,18}) (\d{1,18}) ([A-Za-z0-9+/=]+)) (\d{1,10})", re.ASCII)
_SAMPLE_BYTES = 2
_FOLDER_NAME = re.compile(r'[^.\s/\\:*?"<>|][^/\\:*?"<>|]*(?<![.\s])')  # on any system


class Block(NamedTuple):
    rate: int
    first: int
    """The place of its first sample in the recording."""
    total: int
    """The samples in the whole recording, or 0 for one that has no end."""
    samples: bytes

    @property
    def end(self) -> int:
        return self.first + len(self.samples) // _SAMPLE_BYTES


def block_in(line: str) -> Block | None:
    """None unless the line is whole, and its checksum is right."""
    found = _LINE.fullmatch(line)
    if not found or binascii.crc32(found[1].encode()) != int(found[6]):
        return None
    try:
        block = Block(int(found[2]), int(found[3]), int(found[4]), binascii.a2b_base64(found[5]))
    except binascii.Error:
        return None
    is_sound = 0 < block.rate <= HIGHEST_RATE and len(block.samples) % _SAMPLE_BYTES == 0
    return block if is_sound else None


class AudioRecorder:
    """Writes a file for each recording, which holds only samples that followed one another.

    A clip is saved only whole. A recording with no end goes on in a new file after a gap.
    """

    def __init__(self, folder: Path, label: str) -> None:
        if not (_FOLDER_NAME.fullmatch(label) and label.isprintable()):
            raise UmlpError(f"{label!r} cannot name a folder: use letters, digits, - and _")
        self.folder = folder / label
        if any(path.exists() and not path.is_dir() for path in (folder, self.folder)):
            raise UmlpError(f"audio goes into the folder {self.folder}, and a file is in the way")
        self._blocks: list[Block] = []
        self._other_line = ""
        self.files: list[Path] = []
        self.seconds = 0.0
        self.broken = 0
        """How many pieces of clips came without the rest."""
        self.gaps = 0
        """How often samples were missing from a recording with no end."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finish()

    def add(self, line: str) -> None:
        block = block_in(line)
        if block is None:
            self._other_line = line or self._other_line
            return
        if self._blocks and not _follows(self._blocks[-1], block):
            if not self._blocks[-1].total:
                self.gaps += 1
            self._finish()
        self._blocks.append(block)
        if block.end == block.total:
            self._finish()

    def check(self) -> None:
        """Fail if nothing was recorded, saying what came instead."""
        if self.files:
            return
        if self.broken:
            raise UmlpError("no clip arrived whole: record for longer, and check the cable")
        if self._other_line:
            raise UmlpError(f"the board printed {self._other_line[:60]!r}, and not lines of audio")
        raise UmlpError("the board printed nothing: reset it, so that its main.py runs")

    def _finish(self) -> None:
        blocks, self._blocks = self._blocks, []
        if not blocks:
            return
        first, last = blocks[0], blocks[-1]
        if first.total and (first.first, last.end) != (0, first.total):
            self.broken += 1
            return
        self._save(_as_wav(b"".join(block.samples for block in blocks), first.rate))
        self.seconds += (last.end - first.first) / first.rate

    def _save(self, content: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        paths = (self.folder / f"{number:03}.wav" for number in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        with path.open("xb") as file:
            file.write(content)
        self.files.append(path)


def _follows(before: Block, block: Block) -> bool:
    return (block.rate, block.total, block.first) == (before.rate, before.total, before.end)


def _as_wav(samples: bytes, rate: int) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(_SAMPLE_BYTES)
        file.setframerate(rate)
        file.writeframes(samples)
    return content.getvalue()
