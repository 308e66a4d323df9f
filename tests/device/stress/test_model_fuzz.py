"""Every model file works or is refused clearly: no crash, hang or write out of bounds.

UMLP_FUZZ_CASES sets how many files the host tries, and how many the devices share between them.
"""

import os
import re
import struct
from collections import Counter
from functools import cache

import numpy as np
import pytest

from boards import CHECKOUT
from device.stress import on_device_files
from device.stress.feature_mutants import has_true_tables
from device.stress.mutants import kind_mutant, mutant
from umlp_host import Model, UmlpError, dequantize, footprint, ops

CASES = int(os.environ.get("UMLP_FUZZ_CASES", 2000))
AT_ONCE = 200
HEAP = 400_000

# The percentage of the cases that each takes.
SHARES = {
    ("unix", "compiled"): 67,
    ("unix", "plain"): 15,
    ("unix-1.19", "source"): 10,
    ("m0", "compiled"): 2,
    ("m4", "compiled"): 2,
    ("rv32noasm", "compiled"): 2,
    ("xtensawin", "compiled"): 1,
    ("m0", "source"): 1,
}


def test_host_reader():
    loaded = 0
    for number in range(CASES):
        try:
            model = Model.from_bytes(mutant(number))
        except UmlpError:
            continue
        x = readings(model)
        assert np.isfinite(model.predict(x)).all(), number
        again = Model.from_bytes(model.to_bytes())
        assert (again.forward(x) == model.forward(x)).all(), number
        dequantize(model)
        loaded += 1
    assert 0.25 * CASES < loaded < 0.75 * CASES


@pytest.mark.parametrize(("name", "kind"), SHARES)
def test_device_reader(devices, name, kind):
    before = list(SHARES.values())[: list(SHARES).index((name, kind))]
    numbers = range(sum(before) * CASES // 100, (sum(before) + SHARES[name, kind]) * CASES // 100)
    device = with_guards(devices(name).install(kind))
    faults, reached, is_plain = [], Counter(), kind == "plain" or name == "unix-1.19"
    at_once = 20 if (name, kind) == ("m0", "source") else AT_ONCE  # the source nearly fills flash
    for at in range(0, len(numbers), at_once):
        files = {number: mutant(number) for number in numbers[at : at + at_once]}
        faults += faults_in(device, files, reached, is_plain)
    assert not faults, f"{len(faults)} faults:\n" + "\n".join(faults[:40])
    enough = len(numbers) / (10 if is_plain else 5)  # plain Python runs only dense layers
    assert reached["infer"] > enough and reached["train"] > enough / 2


@pytest.mark.parametrize("kind", ops.names())
def test_each_kind(devices, kind):
    files = {number: kind_mutant(kind, number) for number in range(CASES // 40)}
    device, reached = with_guards(devices("unix").install()), Counter()
    assert not faults_in(device, files, reached, is_plain=False)
    assert 0 < reached["infer"] < len(files)


def faults_in(device, files, reached, is_plain):
    """Try the numbered files, and count in `reached` the stages that they get through."""
    packed = (struct.pack("<II", number, len(file)) + file for number, file in files.items())
    device.put({"cases": b"".join(packed)})
    results = device.values("import try_models; try_models.main()", heap=HEAP, timeout=300)
    assert [number for number, _, _ in results] == list(files)
    faults = []
    for number, outcome, overruns in results:
        found = judge(files[number], outcome, overruns, is_plain)
        faults += [f"mutant {number}: {fault}" for fault in found]
        reached.update(stage for stage, result in outcome.items() if type(result) is not str)
    return faults


@pytest.mark.parametrize("name", ["unix", "m0", "rv32noasm", "xtensawin"])
@pytest.mark.parametrize(("index", "overruns"), [(-1, 1), (0, 0), (5, 0), (6, 1)])
def test_guards_see_a_stray_byte(devices, name, index, overruns):
    code = f"""
        import guards
        from array import array
        @micropython.viper
        def write(buffer, index: int):
            ptr8(int(ptr8(buffer)) + index)[0] = 1
        write(array("h", [1, 2, 3]), {index})
        write(bytearray(6), {index})
        print(guards.broken())
    """
    assert with_guards(devices(name)).values(code) == [2 * overruns]


def with_guards(device):
    device.put(on_device_files())
    return device


def judge(file, outcome, overruns, is_plain):
    if overruns:
        yield "wrote out of bounds"
    out_of_heap = [stage for stage in outcome if "MemoryError" in str(outcome[stage])]
    excused = out_of_heap if out_of_heap and is_too_large(file) else []
    for stage, result in outcome.items():
        if result is False:
            yield f"{stage} went wrong"
        if type(result) is str and not is_clear(result) and stage not in excused:
            yield f"{stage} raised {result}"
    try:
        model = Model.from_bytes(file)
    except UmlpError as error:
        # A board does not read the notes or check filters or overlaps, and takes overlong UTF-8.
        if "load" not in outcome and not str(error).endswith(
            ("notes", "weights", "pieces", "labels")
        ):
            yield f"loaded what the host refuses: {error}"
        return
    if "load" in excused or "infer" in excused:  # there is no answer to compare
        return
    if "load" in outcome:
        if not (is_plain and "needs umlp flash" in outcome["load"]):
            yield f"refused what the host loads: {outcome['load']}"
    elif keeps_the_writers_promises(model, file):
        expected = {tuple(model.forward(readings(model)).tolist())}
        if outcome["infer"] != expected:
            yield f"gave {outcome['infer']}, and the host {expected}"


def is_too_large(file):
    """Whether a sound model, or lists of its inputs, may find no gap between the guards."""
    try:
        inputs = Model.from_bytes(file).inputs
    except UmlpError:
        return False
    return max(footprint.footprint_of_file(file).ram, 8 * inputs) > HEAP // 6


def is_clear(error):
    """Whether umlp meant to raise it, since its first words stand in the library."""
    if "needs umlp flash" in error:
        return True
    opening = re.match(r"(ValueError|MemoryError): ([a-z' ]{6,}|needs )", error)
    return bool(opening) and f'"{opening[2].rstrip()}' in library_text()


def keeps_the_writers_promises(model, file):
    """The rules of docs/developers/format.md that take a pass over the weights to check."""
    dense = [layer for layer in model.layers if layer.kind == "dense"]
    dense += [part for layer in model.layers if layer.kind == "recurrent" for part in layer.parts]
    for layer in dense:
        narrow_sum = 127 * np.abs(layer.weights).sum(axis=1).max() << layer.shape.sum_shift
        if (
            (layer.shape.bits < 16 and narrow_sum >= 2**31)
            or not ((layer.multipliers >= 0) & (layer.multipliers < 2**15)).all()
            or np.abs(layer.biases).max() >= 2**30
        ):
            return False
    is_padded = all(layer.pack().weights in file for layer in dense)  # with zeros
    return is_padded and all(map(has_true_tables, model.layers))


def readings(model):
    index = np.arange(model.inputs)
    return (index * 89 + 7) % 256 * (index % 12 < 8)


@cache
def library_text():
    return "".join(path.read_text() for path in (CHECKOUT / "device" / "umlp").rglob("*.py"))
