"""TFLite's variables, in the forms that converters give streaming networks."""

import numpy as np
import pytest

from tflite_files import BUILT_IN, File, litert, options_of, packed, schema
from umlp_host import UmlpError, import_model

X = np.float32(np.random.default_rng(0).uniform(-1, 1, (300, 4)))
STEP = 1 / 64


class Stream(File):
    """A convolution over the last five rows of two readings, of which a call adds two."""

    def __init__(self, kind, form="sliced after", initial=0.5):
        super().__init__(kind, flatten=False)
        self.graph.tensors.clear()
        self.graph.inputs = [self.rows(2)]
        size = 5 if form == "sliced before" else 3
        stored = "float" if form == "held as floats" else kind
        self.op("CALL_ONCE", [], None, schema.CallOnceOptionsT(1))
        old = self.op("READ_VARIABLE", [handle := self.handle()], self.rows(size, stored))
        if stored != kind:
            old = self.op("QUANTIZE", [old], self.rows(size))
        if form == "sliced before":
            old = self.sliced(old, 2, 3)
        parts = [old, *self.graph.inputs][:: -1 if form == "newest first" else 1]
        kept = joined = self.op(
            "CONCATENATION", parts, self.rows(5), options_of("CONCATENATION", axis=1)
        )
        if form != "sliced before":
            kept = self.sliced(joined, 0 if form == "keeps the oldest" else 2, 3)
        if stored != kind:
            kept = self.op("DEQUANTIZE", [kept], self.rows(size, stored))
        if form == "fed back":
            kept = self.op("RELU", [kept], self.rows(size))
        if form != "never assigned":
            self.op("ASSIGN_VARIABLE", [handle, kept], None)
        weights = self.held(self.random.uniform(-0.4, 0.4, (2, 5, 1, 2)), kind)
        bias = self.tensor(
            *((np.zeros(2, np.int32), [STEP**2]) if kind == "int8" else (np.zeros(2, np.float32),))
        )
        result = self.op("CONV_2D", [joined, weights, bias], self.rows(1), options_of("CONV_2D"))
        self.graph.outputs = [result]

        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)
        values = self.held(np.resize(initial, (1, size, 1, 2)), stored)
        self.op("ASSIGN_VARIABLE", [self.handle(), values], None)

    def held(self, values, kind, constant=True):
        if kind == "int8":
            return self.tensor(np.int8(np.rint(values / STEP)), [STEP], constant=constant)
        return self.tensor(np.float32(values), constant=constant)

    def rows(self, count, kind=None):
        return self.held(np.zeros((1, count, 1, 2)), kind or self.kind, constant=False)

    def op(self, name, inputs, result, options=None):
        self.operator(name, inputs, result, options)
        added = self.graph.operators[-1]
        added.opcodeIndex = len(self.model.operatorCodes) - 1
        added.outputs = [] if result is None else [result]
        return result

    def handle(self):
        result = self.tensor(np.zeros((), np.int32), constant=False)
        self.graph.tensors[result].type = schema.TensorType.RESOURCE
        return self.op("VAR_HANDLE", [], result, schema.VarHandleOptionsT("", "recent"))

    def sliced(self, source, start, count):
        ends = [self.tensor(np.int32(each)) for each in ([0, start, 0, 0], [1, count, 1, 2])]
        return self.op("SLICE", [source, *ends], self.rows(count))

    def stored(self):
        return packed(self.model)


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("float", "sliced after"),
        ("float", "sliced before"),
        ("int8", "sliced after"),
        ("int8", "sliced before"),
        ("int8", "held as floats"),
    ],
)
def test_rows_are_consecutive_steps_as_in_litert(tmp_path, kind, form):
    path = Stream(kind, form).save(tmp_path)
    result = import_model(path, task="regress").quantize(X.reshape(-1, 2, 2))
    assert result.compared_with == "LiteRT's own outputs"
    assert [layer.kind for layer in result.model.layers] == ["history", "convolution"]
    np.testing.assert_allclose(result.model.predict(X), litert(path, X, **BUILT_IN), atol=0.02)


@pytest.mark.parametrize("form", ["keeps the oldest", "newest first", "fed back", "never assigned"])
def test_any_other_variable_is_refused_by_name(tmp_path, form):
    with pytest.raises(UmlpError, match="the variable 'recent', which is not a window"):
        import_model(Stream("float", form).save(tmp_path), task="regress")


def test_initial_values_must_be_alike(tmp_path):
    with pytest.raises(UmlpError, match="'recent', whose initial values differ"):
        import_model(Stream("float", initial=[0, 1]).save(tmp_path), task="regress")
