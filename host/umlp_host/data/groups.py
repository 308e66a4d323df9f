"""Tells from its path whose each audio or image file is, for --group."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import UmlpError, listed
from .dataset import Array, Columns
from .labels import name_of


def file_groups(
    paths: Sequence[Path], classes: Sequence[str], by: Columns
) -> tuple[Array | None, tuple[str, ...]]:
    """Return a number for each file's group, and a note that names the groups.

    `by` is "folder", or the place of a part of the files' names, counting from 1.
    """
    if not by:
        return None, ()
    by = by if isinstance(by, str) else ",".join(map(str, by))
    if by == "folder":
        names = _folders(paths, classes or [""] * len(paths))
    elif re.fullmatch(r"[1-9]\d?", by):
        names = [_part(path, int(by)) for path in paths]
    else:
        raise UmlpError(
            "for audio and images, give --group folder, or the place of a part of the files' names:"
            " --group 2 takes anna from yes_anna_7.wav"
        )
    distinct, numbers = np.unique(names, return_inverse=True)
    if len(distinct) == 1:
        return numbers, (f"By --group {by}, all the files are of one group.",)
    return numbers, (f"Found {len(distinct):,} groups: {listed(distinct.tolist(), 6)}.",)


def _folders(paths: Sequence[Path], classes: Sequence[str]) -> list[str]:
    """Return each file's folders, less that of its class and those that all files share."""
    folders = [os.path.dirname(os.path.abspath(path)) for path in paths]
    shared = os.path.commonpath(folders)
    return [
        "/".join(part for part in Path(folder).relative_to(shared).parts if name_of(part) != name)
        or "."
        for folder, name in zip(folders, classes, strict=True)
    ]


def _part(path: Path, place: int) -> str:
    parts = re.split(r"[-_. ]", name_of(path.stem))
    if len(parts) < place:
        raise UmlpError(
            f"the name of {path} has no part {place} between - _ . or spaces: rename it"
        )
    return parts[place - 1]


def with_pieces(groups: Array, y: Array, is_piece: Array) -> Array:
    """Add to the other samples' `groups` those of the pieces of long background recordings.

    So that each block holds some pieces out, they are shared in stretches among groups that span
    classes. If no group does, each piece is a group.
    """
    result, count, named = np.empty(len(y), np.intp), np.count_nonzero(is_piece), groups.max() + 1
    spans_classes = np.unique([groups, y[~is_piece]], axis=1).shape[1] > named
    pieces = np.arange(count)
    result[is_piece] = pieces * named // count if spans_classes else named + pieces
    result[~is_piece] = groups
    return result
