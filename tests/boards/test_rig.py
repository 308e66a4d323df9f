"""The rig itself: were it wrong, device tests could pass for no reason."""

import pytest

from boards import EMULATED, NANO_33_BLE, NO_FILESYSTEM, PYBOARD, Crash, DeviceError, on
from boards.cost import costs
from boards.repl import Repl


def test_files_pass_both_ways(device):
    content = bytes(range(256)) * 40
    device.put({"lib/deep/name.py": b"NAME = 'copy'", "original": content})
    device.run("""
        from deep.name import NAME
        with open(NAME, "wb") as file:
            file.write(open("original", "rb").read())
    """)
    device.put({"later": b"x"})
    assert device.get("copy") == content
    assert sorted(device.files()) == ["copy", "later", "lib/deep/name.py", "original"]
    device.erase()
    assert device.values("import os; print(os.listdir())") == [[]]


@on(*EMULATED)
def test_the_flash_is_roomy_and_apart_from_romfs(device):
    content = bytes(range(256)) * 7000
    device.put({"large": content})
    device.run("import vfs; vfs.rom_ioctl(4, 0, len(vfs.rom_ioctl(2, 0)) - 4, b'last')")
    assert device.values("import vfs; print(len(vfs.rom_ioctl(2, 0)))") == [1 << 20]
    assert device.files() == {"large": content}


@pytest.mark.parametrize("cpu", ["m4", "xtensawin"])
@pytest.mark.parametrize(
    ("filesystem", "block", "kilobytes"), [(NANO_33_BLE, 4096, 64), (PYBOARD, 512, 92)]
)
def test_small_filesystems(start_board, cpu, filesystem, block, kilobytes):
    board = start_board(cpu, filesystem=filesystem)
    repl = Repl(board.serial)
    assert board.files() == {}
    board.put({"lib/deep/long_name.py": b"old"})
    board.put({"lib/deep/long_name.py": b"NAME = 'A long.name'"})
    repl.soft_reset()
    code = (
        "import os; from deep.long_name import NAME\n"
        "with open(NAME, 'w') as file: file.write('text')\n"
        "volume = os.statvfs('.'); print(os.getcwd(), volume[0], volume[0] * volume[2] // 1024)"
    )
    assert repl.execute(code, 60) == (f"/flash {block} {kilobytes}\n", "")
    assert board.files() == {
        "A long.name": b"text",
        "lib/deep/long_name.py": b"NAME = 'A long.name'",
    }


def test_a_board_with_no_filesystem(start_board):
    board = start_board("m4", filesystem=NO_FILESYSTEM)
    _, traceback = Repl(board.serial).execute("open('new', 'w')", 60)
    assert "ENODEV" in traceback
    assert board.files() == {}


def test_each_run_is_fresh_and_errors_are_raised(device):
    assert device.run("left = 'é'; print(left)") == "é\n"
    with pytest.raises(DeviceError, match="NameError") as raised:
        device.run("print(1); left")
    assert raised.value.printed == "1\n"
    with pytest.raises(DeviceError, match="SyntaxError"):
        device.run("(]\n" + "pass\n" * 500)


def test_heap_is_as_asked(device):
    for heap in (20_000, 192 * 1024, 300_000):
        [total] = device.values("import gc; print(gc.mem_free() + gc.mem_alloc())", heap=heap)
        assert 0.95 * heap < total <= heap


@on("unix", "m4")
def test_a_hang_is_reported_and_the_device_recovers(device):
    device.put({"kept": b"1"})
    with pytest.raises(Crash, match="no answer"):
        device.run("while True: pass", timeout=0.2)
    assert device.values("print(open('kept').read())") == [1]


@on("m0")
def test_unaligned_access_faults(device):
    with pytest.raises(Crash, match="FATAL"):
        device.run("""
            @micropython.viper
            def read(buffer) -> int:
                return ptr32(int(ptr8(buffer)) + 1)[0]
            read(bytearray(8))
        """)


@pytest.mark.parametrize(
    ("name", "emitter", "present"),
    [
        ("rv32", "asm_rv32", True),
        ("rv32noasm", "asm_rv32", False),
        ("rv32noasm", "viper", True),
        ("xtensawin", "asm_xtensa", False),
        ("m0", "viper", True),
        ("m0plain", "viper", False),
    ],
)
def test_emitters_are_those_of_the_real_firmware(devices, name, emitter, present):
    code = f"""
        try:
            exec("@micropython.{emitter}\\ndef f(): pass")
            print(True)
        except SyntaxError:
            print(False)
    """
    assert devices(name).values(code) == [present]


@on(*EMULATED)
def test_instruction_counts_repeat_and_scale(device):
    statements = ["spin(100)", "spin(200)", "spin(300)", "spin(100)", "bytes(1000)"]
    setup = "def spin(n):\n while n: n -= 1"
    one, two, three, again, allocation = costs(device, setup, statements, cycles=False)
    assert one == again
    assert three.instructions - two.instructions == two.instructions - one.instructions > 0
    assert one.allocated == 0
    assert 1000 <= allocation.allocated <= 1040


@pytest.mark.parametrize(("name", "cycles"), [("m0", 2 + 2 + 1 + 2), ("m4", 2 + 1 + 1 + 3)])
def test_cycles_of_a_known_loop(devices, name, cycles):
    setup = """
        buffer = bytearray(4)
        @micropython.asm_thumb
        def loop(r0, r1):
            label(again)
            ldr(r2, [r0, 0])
            ldr(r3, [r0, 0])
            sub(r1, 1)
            bne(again)
    """
    few, many = costs(devices(name), setup, ["loop(buffer, 200)", "loop(buffer, 1200)"])
    assert many.instructions - few.instructions == 4000
    assert many.cycles - few.cycles == 1000 * cycles
