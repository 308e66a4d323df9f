"""ONNX graphs."""

import json
from pathlib import Path

from ...model.description import TASKS, DataFormat, Description
from ..chain import GraphBuilder
from .graph import Graph
from .operators import ACTIVATIONS
from .walk import Walk

__all__ = ["ACTIVATIONS", "METADATA_KEY", "read"]

METADATA_KEY = "umlp"


def read(path: Path) -> GraphBuilder:
    graph = Graph(path)
    chain = Walk(graph).run()
    chain.from_pytorch = graph.saved.producer_name == "pytorch"
    for entry in graph.saved.metadata_props:
        if entry.key == METADATA_KEY:
            about = json.loads(entry.value)
            chain.task, chain.verbatim = TASKS[TASKS.index(about["task"])], True
            chain.is_own_export = True
            names = (tuple(map(str, about[key])) for key in ("labels", "features"))
            how = DataFormat.from_json(dict(about["reading"]))
            chain.about = Description(
                chain.task, next(names), next(names), int(about["window"]), how
            )
    return chain
