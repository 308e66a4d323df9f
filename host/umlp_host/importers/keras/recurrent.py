"""Records Keras's LSTM and GRU, and the Bidirectional that may wrap them."""

import numpy as np

from umlp.ops.recurrent import GRU_RESET_AFTER, GRU_RESET_BEFORE, LSTM

from ...model.float_model import Floats
from .. import recurrent
from ..builder import GraphBuilder, Tensor
from ..refusals import unsupported
from .file import Config

KINDS = "LSTM", "GRU"
SETTINGS = (
    "units activation recurrent_activation use_bias unit_forget_bias reset_after return_sequences"
    " go_backwards stateful unroll implementation dropout recurrent_dropout seed use_cudnn"
    " zero_output_for_mask input_length"
)


def layer(kind: str, graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    for name, usual in (("activation", "tanh"), ("recurrent_activation", "sigmoid")):
        if config.get(name, usual) != usual:
            raise unsupported(f"{kind} with the {name} {config[name]}")
    cell = GRU_RESET_AFTER if config.get("reset_after") else GRU_RESET_BEFORE
    kernel, feedback, *given = weights
    if len(given) != config.get("use_bias", True):
        raise unsupported(f"{kind} with {len(weights)} weights")
    # Only a GRU that resets afterwards has a second bias.
    biases = [*np.reshape(given, (-1, kernel.shape[1])), 0.0, 0.0]
    if config.get("go_backwards"):
        graph.value = recurrent.flipped(graph.value)
    recurrent.record(
        graph,
        LSTM if kind == "LSTM" else cell,
        [recurrent.gates(kernel.T, biases[0]), recurrent.gates(feedback.T, biases[1])],
        gives_sequence=bool(config.get("return_sequences")),
        is_stateful=bool(config.get("stateful")),
    )


def merge(graph: GraphBuilder, forward: Tensor, mode: str | None) -> None:
    """Merge a Bidirectional's results, of which the backward one is the current value."""
    if len(graph.shape) == 3:
        graph.value = recurrent.flipped(graph.value)
    if mode == "concat":
        recurrent.join(graph, [forward, graph.value])
    elif mode in ("sum", "ave"):
        graph.add(forward)
        graph.scale(0.5 if mode == "ave" else 1.0)
    else:
        raise unsupported(f"Bidirectional with the merge_mode {mode}")
