"""Small ONNX files, and what ONNX Runtime makes of them."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


def node(kind, *inputs, **attributes):
    """An input is an array, "x", a node's number, or "." for the node before."""
    return kind, inputs or (".",), attributes


def save(path, steps, shape=("batch", 12), opset=17, takes=TensorProto.FLOAT, **about):
    nodes, constants = [], []
    for index, (kind, inputs, attributes) in enumerate(steps):
        names = []
        for item in inputs:
            if isinstance(item, np.ndarray):
                constants.append(numpy_helper.from_array(item, f"constant{len(constants)}"))
                item = constants[-1].name
            names.append(str((index - 1 if index else "x") if item == "." else item))
        nodes.append(helper.make_node(kind, names, [str(index)], f"node{index}", **attributes))
    source = helper.make_tensor_value_info("x", takes, shape)
    result = helper.make_empty_tensor_value_info(str(len(steps) - 1))
    graph = helper.make_graph(nodes, "test", [source], [result], constants)
    opsets = [helper.make_opsetid("", opset)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8, **about)
    onnx.save(model, path / "m.onnx")
    return path / "m.onnx"


def run(path, x):
    options = onnxruntime.SessionOptions()  # its fused integer kernels overflow on some CPUs
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    source = session.get_inputs()[0]
    return session.run(None, {source.name: x.reshape(-1, *source.shape[1:])})
