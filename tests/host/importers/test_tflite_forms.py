"""Shape arithmetic as TensorFlow's converter writes it, and C arrays, against LiteRT."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tflite_files import File, X, error
from umlp_host import UmlpError, import_model


def integers(file, values):
    return file.tensor(np.array(values, np.int32))


def compute(file, name, inputs, shape, options=None):
    result = file.tensor(np.zeros(shape, np.int32), constant=False)
    file.operator(name, inputs, result, options)
    return result


def shape_of(file):
    options = schema.ShapeOptionsT(schema.TensorType.INT32)
    return compute(file, "SHAPE", [file.newest], file.values.ndim, options)


def keras_reshape(file, *sizes):
    """The batch size is sliced from the shape, and packed with the others."""
    ends = [integers(file, [value]) for value in (0, 1, 1)]
    options = schema.StridedSliceOptionsT(shrinkAxisMask=1)
    batch = compute(file, "STRIDED_SLICE", [shape_of(file), *ends], (), options)
    parts = [batch, *(integers(file, size) for size in sizes)]
    shape = compute(file, "PACK", parts, len(parts), schema.PackOptionsT(len(parts)))
    return file.add("RESHAPE", file.values.reshape(len(X), *sizes), [shape])


def tensordot(file, outputs):
    """A dense layer on values shaped (batch, 1, inputs)."""
    shape, sizes, kept = shape_of(file), [], []
    for axes in ([0, 1], [2]):
        operands = [shape, integers(file, axes)]
        kept.append(compute(file, "GATHER", operands, len(axes), schema.GatherOptionsT()))
        operands = [kept[-1], integers(file, [0])]
        sizes.append(compute(file, "REDUCE_PROD", operands, (), schema.ReducerOptionsT()))
    flat = compute(file, "PACK", sizes, 2, schema.PackOptionsT(2))
    operands = [kept[0], integers(file, [outputs])]
    whole = compute(file, "CONCATENATION", operands, 3, schema.ConcatenationOptionsT())
    file.add("RESHAPE", file.values[:, 0], [flat]).dense(outputs, "RELU")
    return file.add("RESHAPE", file.values[:, None], [whole])


def agrees(file, folder):
    path = file.save(folder)
    result = import_model(path, task="regress").quantize(X)
    return result.compared_with == "LiteRT's own outputs" and error(result.model, path, X) < 0.01


@pytest.mark.parametrize("kind", ["float", "int8"])
def test_dense_layers_on_an_input_of_one_row(tmp_path, kind):
    file = tensordot(tensordot(File(kind, shape=(1, 12), flatten=False), 6), 3)
    assert agrees(keras_reshape(file, 3), tmp_path)


@pytest.mark.parametrize("kind", ["float", "int8"])
def test_a_reshape_that_is_kept_only_for_its_shape(tmp_path, kind):
    file = File(kind, shape=(12,), flatten=False)
    source = file.newest
    keras_reshape(keras_reshape(file, 4, 3), 12)
    file.graph.operators[-1].inputs[0] = source
    assert agrees(file.dense(3), tmp_path)


def test_a_size_that_the_converter_left_free_is_worked_out(tmp_path):
    file = keras_reshape(File("float", shape=(12,), flatten=False), -1, 3)
    file.graph.tensors[file.newest].shape = [1, 1, 3]
    file.graph.tensors[file.newest].shapeSignature = [-1, -1, 3]
    file.add("MUL", file.values, [file.tensor(np.float32([1, -2, 3]))])
    assert agrees(keras_reshape(file, 12).dense(3), tmp_path)


def test_a_slice_may_drop_an_axis(tmp_path):
    def sliced(shape):
        file = File("float", shape=shape, flatten=False)
        ends = [integers(file, values) for values in ([0, 0, 0], [0, 1, 0], [1, 1, 1])]
        options = schema.StridedSliceOptionsT(beginMask=5, endMask=5, shrinkAxisMask=2)
        return file.add("STRIDED_SLICE", file.values[:, 0], ends, options).dense(3)

    assert agrees(sliced((1, 12)), tmp_path)
    assert agrees(sliced((3, 4)), tmp_path)


def test_an_operators_number_may_be_in_either_field(tmp_path):
    for field in ("builtinCode", "deprecatedBuiltinCode"):
        file = File("float").dense(3)
        for code in file.model.operatorCodes:
            setattr(code, field, 0)  # which is ADD's
        assert agrees(file, tmp_path)


@pytest.mark.parametrize("kind", ["float", "int8"])
def test_an_unrolled_layers_first_state_is_worked_out(tmp_path, kind):
    file = File(kind).dense(4)
    first, values = file.newest, file.values
    state = file.activations(np.linspace(0, 1, values.size).reshape(values.shape))
    like = file.graph.tensors[state].quantization
    half = (np.int8(0), like.scale, like.zeroPoint[0]) if like else (np.float32(0.5),)
    file.operator("FILL", [integers(file, [1, 4]), file.tensor(*half)], state)
    file.dense(4).add("ADD", values + file.values, [first], schema.AddOptionsT())
    assert agrees(file, tmp_path)


def listed(stored, form="0x{:02x}", end=",\n  "):
    lines = (stored[at : at + 12] for at in range(0, len(stored), 12))
    return end.join(", ".join(map(form.format, line)) for line in lines)


HAND_EDITED = """/* Copyright © the authors {{ 1, 2 }} */
#include "model.h"  // see https://example.org
#ifndef MODEL_H
#define ALIGNED \\
    __attribute__((aligned(4)))
namespace tflite {{
const char* labels[] = {{"a {{", "b /*"}};
const int sizes[] = {{3, 4}};
// const unsigned char old[] = {{0x1c, 0, 0, 0, 0x54, 0x46, 0x4c, 0x33, 0}};
alignas(16) const uint8_t g_model[] ALIGNED PROGMEM = {{  // the weights
  {},
}};
}}
#endif
"""
FORMS = {
    "xxd.cc": lambda b: f"unsigned char m[] = {{\n  {listed(b)}\n}};\nunsigned int m_len = 9;\n",
    "edited.h": lambda b: HAND_EDITED.format(listed(b, end=", /* row */\r\n")),
    "decimal.c": lambda b: f"static const uint8_t m[{len(b)}] = {{{listed(b, '{}')}}};",
    "signed.cpp": lambda b: f"const signed char m[]{{{listed(np.frombuffer(b, 'i1'), '{}')}}};",
    "suffixed.hpp": lambda b: f"uint8_t m[] = {{{listed(b, '(uint8_t) 0X{:X}U')}}};",
    "octal.ino": lambda b: f"void loop() {{}}\nuint8_t m[] = {{{listed(b, '0{:o}')}}};",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_a_c_array_is_the_same_model_as_its_bytes(tmp_path, name, encoding):
    path = File("int8").dense(5, "RELU").dense(3).save(tmp_path)
    (tmp_path / name).write_text(FORMS[name](path.read_bytes()), encoding)
    result = import_model(tmp_path / name, task="regress").quantize()
    assert result.compared_with == "LiteRT's own outputs"
    assert result.model.to_bytes() == import_model(path, task="regress").quantize().model.to_bytes()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "extern const unsigned char m[];", "no C array here holds"),
        (lambda text: text + text, "2 arrays hold TFLite models"),
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace("\n}", ", 256}"), "holds '256'"),
        (lambda text: text.replace("\n}", " 7}"), "which is not a byte"),
        (lambda text: text.replace("\n}", ", ...}"), r"holds '\.\.\.'"),
    ],
)
def test_a_doubtful_c_array_is_refused_with_its_cause(tmp_path, edit, message):
    stored = File("float").dense(3).save(tmp_path).read_bytes()
    (tmp_path / "m.h").write_text(edit(FORMS["xxd.cc"](stored)))
    with pytest.raises(UmlpError, match=message):
        import_model(tmp_path / "m.h")
