"""The rig itself: were it wrong, device tests could pass for no reason."""

import pytest

from boards import EMULATED, NANO_33_BLE, NO_FILESYSTEM, PYBOARD, Crash, DeviceError, on
from boards.cost import costs, peak_stack
from boards.machines import MACHINES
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


@on(*EMULATED)
def test_the_stack_has_a_real_ports_limit_or_a_threads(device):
    code = """
        import micropython
        def deepest():
            try:
                return deepest()
            except RuntimeError:
                return micropython.stack_use()
        print(deepest())
    """
    size, margin, thread_margin = MACHINES[device.name].stack
    [depth] = device.values(code, stack=4096)
    assert abs(depth - (4096 - thread_margin)) < 400
    assert f"out of {size - margin}\n" in device.run("import micropython; micropython.mem_info()")


@on("m0")
def test_code_that_outruns_the_stacks_margin_is_a_crash(device):
    code = """
        @micropython.asm_thumb
        def push(r0):
            mov(r1, sp)
            sub(r1, r1, r0)
            str(r0, [r1, 0])
        push({})
    """
    device.run(code.format(3000), stack=4096)
    with pytest.raises(Crash, match="stack overflow"):
        device.run(code.format(4096), stack=4096)


@on("m0", "rv32", "xtensawin")
def test_peak_stack_grows_with_each_nested_call(device):
    setup = "def nest(n): return n and nest(n - 1)"
    ten, twenty, thirty = (peak_stack(device, setup, f"nest({n})") for n in (10, 20, 30))
    assert thirty - twenty == twenty - ten > 10 * 64


def test_the_picos_cores_run_at_once_and_its_threads_stack_is_measured(start_pico):
    pico = start_pico({"count": b"3000"})
    code = """
        import _thread, time
        count, done = int(open("count").read()), []
        def spin(depth):
            if depth:
                return spin(depth - 1)
            for _ in range(count):
                pass
            done.append(time.ticks_us())
        start = time.ticks_us()
        spin(0)
        _thread.start_new_thread(spin, (8,))
        spin(0)
        while len(done) < 3:
            pass
        print((done[2] - done[0]) / (done[0] - start))
    """
    assert float(pico.run(code)) < 1.3  # by the board's own clock
    assert 1000 < pico.thread_stack() < 3000


def test_a_board_that_faults_on_native_code(start_board):
    repl = Repl(start_board("rv32noasm", faults_on_native_code=True).serial)
    assert repl.execute("@micropython.viper\ndef native(): pass", 60) == ("", "")
    with pytest.raises(Crash, match="CPU fault"):
        repl.execute("native()", 60)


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
