"""Takes an RP2's second core for `load(path, cores=2)`, and gives it back.

One thread serves every such network. It holds only the mailbox, so a network that is dropped is
freed. runtime/split.py divides the layers, and kernels/source/cores.py runs the halves.
"""

import gc
import sys
import time
from array import array

from .kernels.layouts import MAILBOX_IS_SERVING, MAILBOX_NETWORKS, MAILBOX_WORDS
from .modules import borrowing

if False:
    from typing import Any

    from .network import Network

_STACK = 2048  # bytes: the least that the firmware gives a thread
_WORDS_TO_START = 640  # of heap: that stack, and the thread's arguments

mailbox = array("i", [0] * MAILBOX_WORDS)


def claim(net: "Network") -> None:
    """Run `net` on both cores, if the second is free and there is room. Else leave it as it is."""
    from .kernels import TIER, kernel

    # Before 1.25, a write to flash hangs if a soft reset has ever stopped a thread.
    if TIER != "machine" or sys.implementation.version < (1, 25):
        return
    mailbox[MAILBOX_NETWORKS] += 1
    try:
        _start(kernel("cores"))
        gc.collect()
        taken = borrowing.free - gc.mem_free()  # type: ignore[attr-defined]
        borrowing.reserve(taken)  # the network may have made room short
        # Linking is too deep in the stack for an import, so all of its modules come first.
        from . import ops

        for operation in net.runner.model.operations:
            ops.layer_class(operation.kind)
        if net.window == net.inputs:  # one channel, which may be audio
            from .ops import audio_input  # noqa: F401
        from .runtime import link  # noqa: F401
        from .runtime.split import link_split

        if link_split(net.runner, mailbox):
            net.close = lambda: _close(net)  # type: ignore[method-assign]
            net.leave, net.cores = lambda: _leave(net), 2
    except (OSError, MemoryError):
        pass
    finally:
        if net.cores == 1:
            _one_fewer()


def _leave(net: "Network") -> None:
    """Stop counting `net` as a user of the second core."""
    if net.cores > 1:
        net.cores = 1
        _one_fewer()


def _close(net: "Network") -> None:
    _leave(net)
    type(net).close(net)


def _start(steps: "Any") -> None:
    """Raise OSError if the core is busy, or the firmware has no threads."""
    if mailbox[MAILBOX_IS_SERVING]:
        return
    try:
        import _thread
    except ImportError:
        raise OSError  # noqa: B904
    gc.collect()
    # This fails in the firmware's place, which would take the core to be busy ever after.
    ([0] * _WORDS_TO_START).clear()
    size = _thread.stack_size(_STACK)
    try:
        _thread.start_new_thread(steps.serve, (mailbox,))
    finally:
        _thread.stack_size(size)
    while not mailbox[MAILBOX_IS_SERVING]:
        pass


def _one_fewer() -> None:
    mailbox[MAILBOX_NETWORKS] -= 1
    if mailbox[MAILBOX_IS_SERVING] and not mailbox[MAILBOX_NETWORKS]:
        sys.modules["umlp.kernels.cores"].wake()
        time.sleep_ms(2)  # type: ignore[attr-defined]  # for the thread to end
