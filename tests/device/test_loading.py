"""Where a model's weights go, and which files are refused."""

import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from mpremote.romfs import VfsRomWriter

import umlp_host
from bench import networks
from boards import CHECKOUT, DeviceError, on
from random_models import random_model, random_rows
from umlp.format import TENSOR
from umlp.records import Place, Tensor

FORWARD = """
import umlp
net = umlp.load({})
print(net.streamed)
for value in net.forward(open("x", "rb").read()):
    print(value)
"""


def with_checksum(body):
    return body + struct.pack("<I", zlib.crc32(body))


def changed_tensor(stored, index, **fields):
    at = 52 + index * struct.calcsize(TENSOR)
    names = Tensor._fields + Place._fields
    record = dict(zip(names, struct.unpack_from(TENSOR, stored, at), strict=True)) | fields
    body = bytearray(stored[:-4])
    struct.pack_into(TENSOR, body, at, *record.values())
    return with_checksum(bytes(body))


@on("unix", "m0")
def test_damaged_files_are_refused_alike_on_host_and_board(device):
    good = random_model(2, [8, 4, 3], 8, "classify").to_bytes()
    damaged = [
        (b"", "not a umlp model"),
        (b"PK\3\4" + good[4:], "not a umlp model"),
        (good[:7], "cut short"),
        (good[:-1], "cut short"),
        (good + b"\0", "size"),
        (good[:-9] + bytes([good[-9] ^ 1]) + good[-8:], "checksum"),
        (with_checksum(good[:4] + b"\4" + good[5:-4]), "needs a newer umlp"),
        (with_checksum(good[:6] + b"\0" + good[7:-4]), "layer count"),
        (with_checksum(good[:-4].replace(b"dense", b"spell", 1)), "with the operation spell"),
        (with_checksum(good[:-4].replace(b"dense", b"../os", 1)), "layer"),
        (changed_tensor(good, 0, channels=64), "size"),  # more inputs than weights
        (changed_tensor(good, 1, at=0), "arena"),  # on top of its own input
        (changed_tensor(good, 1, at=66), "arena"),  # not aligned
        (changed_tensor(good, 2, is_bytes=1), "arena"),  # the output must be 16-bit values
    ]
    device.install().put({str(index): data for index, (data, _) in enumerate(damaged)})
    for index, (data, cause) in enumerate(damaged):
        with pytest.raises(DeviceError, match=f"ValueError: .*{cause}"):
            device.run(f"import umlp; umlp.load('{index}')")
        with pytest.raises(umlp_host.UmlpError, match=cause):
            umlp_host.Model.from_bytes(data)


@on("m0", "m4", "rv32", "xtensawin")
def test_265_kb_of_weights_run_in_a_72_kb_heap(device):
    model, rows = networks.byte_case("D")
    device.install().put({"m.umlp": model.to_bytes(), "x": rows[0].tobytes()})
    expected = model.forward(rows[0]).tolist()
    assert device.values(FORWARD.format("'m.umlp'"), heap=72 * 1024) == [True, *expected]
    assert device.values(FORWARD.format("'m.umlp'"), heap=400_000) == [False, *expected]
    with pytest.raises(DeviceError, match=r"MemoryError: needs 3\d{5} bytes"):
        device.run(FORWARD.format("'m.umlp', stream=False"), heap=72 * 1024)


@on("m0", "m4", "xtensawin")
@pytest.mark.parametrize("offset", range(4))
def test_romfs_is_used_in_place_when_aligned_and_streamed_when_not(device, offset):
    model = random_model(5, [300, 200, 5], 8, "classify", pixels=True)
    x = random_rows(model, 3)[2].clip(0, 255).astype(np.uint8)
    for padding in range(1, 5):
        writer = VfsRomWriter()
        writer.mkfile("p" * padding, b"")
        writer.mkfile("m.umlp", model.to_bytes())
        image = bytes(writer.finalise())
        if image.index(b"UMLP") % 4 == offset:
            break
    device.install().put({"x": x.tobytes()})
    device.put_romfs(image)
    # The weights alone are larger than this heap.
    result = device.values(FORWARD.format("'/rom/m.umlp'"), heap=56 * 1024)
    assert result == [offset != 0, *model.forward(x)]


@on("m4", "m0plain", "lx106")
def test_a_table_model_loads_in_the_heap_of_an_esp8266(device):
    model, rows = networks.byte_case("C")
    device.install().put({"m": model.to_bytes()})
    code = f"import umlp; print(umlp.load('m').classify({rows[0].tobytes()}))"
    assert device.values(code, heap=38 * 1024) == [model.classify(rows[0])]


@on("unix", "m0")
def test_the_sample_rate_is_the_models_or_none(device):
    stored = CHECKOUT / "tests" / "stored_models" / "version_2"
    log = umlp_host.load(stored / "window_raw.umlp")
    timed = replace(log, description=log.description.with_format(sample_rate=12.5))
    files = {"a": (stored / "mel.umlp").read_bytes(), "b": log.to_bytes(), "c": timed.to_bytes()}
    device.install().put(files)
    code = "import umlp; print([umlp.load(name).sample_rate for name in 'abc'])"
    assert device.values(code) == [[8000, None, 12.5]]
