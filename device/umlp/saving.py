"""Writes a network to a file so that a power cut leaves the earlier model or the new one."""

import os

from .encode import write
from .format import Header
from .loading import exists, recover
from .network import Network
from .rows import stored_block, stored_section


def save(net: Network, path: str) -> None:
    recover(path)
    unfinished = path + ".new"
    history = (net.threshold, net.origin if net.learned else 0, net.learned)
    sections = tuple(stored_section(net, section) for section in net.header[6:])
    header = Header(*(net.header[:3] + history + sections))
    blocks = (
        stored_block(net, layer, index)
        for layer in range(len(net.layers))
        for index in range(len(net.layers[layer].blocks))
    )
    try:
        with open(unfinished, "wb") as file:
            write(file, header, [layer.shape for layer in net.layers], blocks)
    except OSError:
        if exists(unfinished):
            os.remove(unfinished)
        raise
    # A streamed model may be reading the file that is about to go. Both files hold its layers.
    net.close()
    Network.saves += 1
    os.rename(unfinished, path)
    if net.stream:
        net.stream.follow(path)
