"""Small neural networks for stock MicroPython. docs/developers/architecture.md is the map."""

import gc
import sys

from .modules import borrowing

if False:
    from typing import Any

    from .network import Network


def load(path: str, stream: "bool | None" = None, cores: int = 1) -> "Network":
    """Open a model. By default it is streamed from the file only if it does not fit in RAM."""
    if cores not in (1, 2):
        raise ValueError("cores must be 1 or 2")
    has_two = cores == 2 and sys.platform == "rp2"
    file = net = None
    try:
        with borrowing:
            from . import kernels, ops
            from .format import open_model

            if has_two:  # before the model takes any room
                from . import cores as second_core

            file = open_model(path)
            from .format.check import check
            from .format.read import read
            from .records import count_of

            size = file.seek(0, 2)
            borrowing.reserve(8 * size)  # its arena, as yet unknown, may be far larger than it
            model = read(file)
            borrowing.reserve(2 * (size + max(map(count_of, model.tensors))))
            for operation in model.operations:  # its kernels come before it takes any room
                for family in (operation.kind,) + ops.layer_class(operation.kind).KERNELS:
                    kernels.kernel(family)
            check(model)
            del check, open_model, ops, read  # these names would keep their code in the heap
            borrowing.drop("umlp.format")  # to make room for the second stage
            gc.collect()

            from .runtime.load import network_from

            net = network_from(file, path, model, stream)
            if has_two:
                second_core.claim(net)
        return net
    except BaseException:
        if file:
            file.close()
        if net:  # which the caller will never get, and which may hold the second core
            net.close()
        raise


def create(*sizes: "Any", **options: "Any") -> "Network":
    """A new network to train on the board. docs/device-api.md lists the options."""
    with borrowing:
        from . import kernels, ops  # noqa: F401, I001
        from .ops import dense  # noqa: F401
        from .runtime import link  # noqa: F401
        from .learn.create import create

        kernels.kernel("dense")  # here, where little stack is in use
        net = create(*sizes, **options)
    return net
