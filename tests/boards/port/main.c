// A MicroPython "board" for QEMU that boots as a Pico does: a filesystem, boot.py, main.py,
// Ctrl-C, ROMFS. Its "flash" is RAM outside the heap, so it survives soft and hard resets.
#include <string.h>
#include "py/compile.h"
#include "py/gc.h"
#include "py/mperrno.h"
#include "py/mphal.h"
#include "py/objarray.h"
#include "py/runtime.h"
#include "py/stream.h"
#include "extmod/vfs.h"
#include "shared/readline/readline.h"
#include "shared/runtime/gchelper.h"
#include "shared/runtime/pyexec.h"
#include "hw.h"

#define STACK_TOP ((uint32_t *)(RAM_BASE + 0x10000))
#define STACK_ROOM 0xc000 // what lies unused below the top, whatever size the stack is said to have
#define UNTOUCHED 0xa5a5a5a5
#define SETTINGS ((volatile settings_t *)(RAM_BASE + 0x10000))
#define HEAP ((char *)RAM_BASE + 0x10020)
#define ROMFS ((uint8_t *)RAM_BASE + 0x100000)
#define ROMFS_BYTES 0x100000
#define FLASH ((uint8_t *)RAM_BASE + 0x200000)

// ../board.py writes these, and formats the flash, before the board starts.
typedef struct {
    uint32_t heap_bytes, flash_bytes, block_bytes;
    uint32_t mounts_at_root; // or else at /flash
    uint32_t stack_bytes; // 0 for nearly all the room
    uint32_t stack_margin; // MicroPython raises RuntimeError this far from the stack's end
    uint32_t faults_on_native_code;
} settings_t;

// Serial. When the ring is full, bytes wait in the UART and QEMU holds the rest back.
static volatile uint8_t ring[256], head, tail;

static void uart_drain(void) {
    for (int c; (uint8_t)(head + 1) != tail && (c = uart_get()) >= 0;) {
        if (c == mp_interrupt_char) {
            mp_sched_keyboard_interrupt();
        } else {
            ring[head++] = c;
        }
    }
}

int mp_hal_stdin_rx_chr(void) {
    for (;;) {
        irq_off();
        uart_drain();
        int c = head != tail ? ring[tail++] : -1;
        if (c < 0 && MP_STATE_THREAD(mp_pending_exception) == MP_OBJ_NULL) {
            __asm volatile (WAIT);
        }
        irq_on();
        if (c >= 0) {
            return c;
        }
        mp_event_handle_nowait();
    }
}

uintptr_t mp_hal_stdio_poll(uintptr_t flags) {
    return flags & ((head != tail ? MP_STREAM_POLL_RD : 0) | MP_STREAM_POLL_WR);
}

mp_uint_t mp_hal_stdout_tx_strn(const char *s, size_t n) {
    for (size_t i = 0; i < n; i++) {
        uart_put(s[i]);
    }
    return n;
}

// Time is virtual. time.ticks_cpu() counts instructions.
mp_uint_t mp_hal_ticks_cpu(void) { return insns(); }
uint64_t mp_hal_time_ns(void) { return insns() << 7; }
mp_uint_t mp_hal_ticks_us(void) { return mp_hal_time_ns() / 1000; }
mp_uint_t mp_hal_ticks_ms(void) { return mp_hal_time_ns() / 1000000; }
static void delay_ns(uint64_t ns) {
    for (uint64_t end = mp_hal_time_ns() + ns; mp_hal_time_ns() < end;) {
        mp_event_handle_nowait();
    }
}
void mp_hal_delay_us(mp_uint_t us) { delay_ns(us * 1000ull); }
void mp_hal_delay_ms(mp_uint_t ms) { delay_ns(ms * 1000000ull); }

// The block device under the filesystem.
static mp_obj_t flash_copy(size_t n, const mp_obj_t *args, int mode) {
    mp_buffer_info_t b;
    mp_get_buffer_raise(args[2], &b, mode);
    size_t at = mp_obj_get_int(args[1]) * SETTINGS->block_bytes + (n > 3 ? mp_obj_get_int(args[3]) : 0);
    if (at > SETTINGS->flash_bytes || b.len > SETTINGS->flash_bytes - at) {
        mp_raise_OSError(MP_EINVAL);
    }
    mode == MP_BUFFER_WRITE ? memcpy(b.buf, FLASH + at, b.len) : memcpy(FLASH + at, b.buf, b.len);
    return mp_const_none;
}
static mp_obj_t flash_read(size_t n, const mp_obj_t *args) { return flash_copy(n, args, MP_BUFFER_WRITE); }
static mp_obj_t flash_write(size_t n, const mp_obj_t *args) { return flash_copy(n, args, MP_BUFFER_READ); }
static mp_obj_t flash_ioctl(mp_obj_t self, mp_obj_t op_in, mp_obj_t arg) {
    switch (mp_obj_get_int(op_in)) {
        case MP_BLOCKDEV_IOCTL_BLOCK_COUNT:
            return MP_OBJ_NEW_SMALL_INT(SETTINGS->flash_bytes / SETTINGS->block_bytes);
        case MP_BLOCKDEV_IOCTL_BLOCK_SIZE:
            return MP_OBJ_NEW_SMALL_INT(SETTINGS->block_bytes);
        default:
            return MP_OBJ_NEW_SMALL_INT(0);
    }
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(flash_read_obj, 3, 4, flash_read);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(flash_write_obj, 3, 4, flash_write);
static MP_DEFINE_CONST_FUN_OBJ_3(flash_ioctl_obj, flash_ioctl);
static const mp_rom_map_elem_t flash_table[] = {
    { MP_ROM_QSTR(MP_QSTR_readblocks), MP_ROM_PTR(&flash_read_obj) },
    { MP_ROM_QSTR(MP_QSTR_writeblocks), MP_ROM_PTR(&flash_write_obj) },
    { MP_ROM_QSTR(MP_QSTR_ioctl), MP_ROM_PTR(&flash_ioctl_obj) },
};
static MP_DEFINE_CONST_DICT(flash_dict, flash_table);
static MP_DEFINE_CONST_OBJ_TYPE(flash_type, MP_QSTR_Flash, MP_TYPE_FLAG_NONE, locals_dict, &flash_dict);
static const mp_obj_base_t flash = { &flash_type };

// Given a block device, mp_vfs_mount finds out whether it holds littlefs or FAT.
static void mount_flash(void) {
    if (!SETTINGS->flash_bytes) {
        return;
    }
    qstr root = SETTINGS->mounts_at_root ? MP_QSTR__slash_ : MP_QSTR__slash_flash;
    mp_obj_t args[] = { MP_OBJ_FROM_PTR(&flash), MP_OBJ_NEW_QSTR(root) };
    mp_vfs_mount(2, args, (mp_map_t *)&mp_const_empty_map);
    if (SETTINGS->mounts_at_root) {
        mp_obj_list_append(mp_sys_path, MP_OBJ_NEW_QSTR(MP_QSTR__slash_lib));
    } else {
        mp_vfs_chdir(MP_OBJ_NEW_QSTR(root));
        mp_obj_list_append(mp_sys_path, MP_OBJ_NEW_QSTR(root));
        mp_obj_list_append(mp_sys_path, MP_OBJ_NEW_QSTR(MP_QSTR__slash_flash_slash_lib));
    }
}

uint32_t get_fattime(void) { return 0; } // the board has no calendar

static const MP_DEFINE_MEMORYVIEW_OBJ(romfs, 'B', 0, ROMFS_BYTES, ROMFS);

mp_obj_t mp_vfs_rom_ioctl(size_t n, const mp_obj_t *args) {
    mp_int_t op = mp_obj_get_int(args[0]);
    if (op == MP_VFS_ROM_IOCTL_GET_NUMBER_OF_SEGMENTS) {
        return MP_OBJ_NEW_SMALL_INT(1);
    }
    if (n >= 2 && mp_obj_get_int(args[1]) == 0) {
        if (op == MP_VFS_ROM_IOCTL_GET_SEGMENT) {
            return MP_OBJ_FROM_PTR(&romfs);
        } else if (op == MP_VFS_ROM_IOCTL_WRITE_PREPARE) {
            return MP_OBJ_NEW_SMALL_INT(4);
        } else if (op == MP_VFS_ROM_IOCTL_WRITE_COMPLETE) {
            return MP_OBJ_NEW_SMALL_INT(0);
        } else if (op == MP_VFS_ROM_IOCTL_WRITE && n == 4) {
            mp_buffer_info_t b;
            mp_get_buffer_raise(args[3], &b, MP_BUFFER_READ);
            size_t at = mp_obj_get_int(args[2]);
            if (at <= ROMFS_BYTES && b.len <= ROMFS_BYTES - at) {
                memcpy(ROMFS + at, b.buf, b.len);
                return MP_OBJ_NEW_SMALL_INT(0);
            }
        }
    }
    return MP_OBJ_NEW_SMALL_INT(-MP_EINVAL);
}

// The stack. What is free is filled with a pattern, and so shows how deep it has been.
static size_t stack_bytes;

__attribute__((noinline)) static void mark_free_stack(void) {
    volatile uint32_t *word = STACK_TOP - STACK_ROOM / 4;
    for (uint32_t *end = STACK_TOP - mp_cstack_usage() / 4 - 16; word < end; word++) {
        *word = UNTOUCHED;
    }
}

static size_t deepest_stack(void) {
    uint32_t *word = STACK_TOP - STACK_ROOM / 4;
    while (*word == UNTOUCHED) {
        word++;
    }
    return (STACK_TOP - word) * 4;
}

static void init_stack(void) {
    stack_bytes = SETTINGS->stack_bytes ? SETTINGS->stack_bytes : STACK_ROOM - 4096;
    mp_cstack_init_with_top(STACK_TOP, stack_bytes - SETTINGS->stack_margin);
    mark_free_stack();
}

// C code that outruns the margin overwrites a real board's heap, and nothing says so.
void check_stack(void) {
    if (deepest_stack() > stack_bytes) {
        mp_hal_stdout_tx_str("\r\nFATAL: stack overflow\r\n");
        hw_reset();
    }
}

// emulator.peak_stack(function) calls it, and returns the most bytes of stack that the call took.
static mp_obj_t peak_stack(mp_obj_t function) {
    check_stack();
    mark_free_stack();
    size_t before = mp_cstack_usage();
    mp_call_function_0(function);
    return MP_OBJ_NEW_SMALL_INT(deepest_stack() - before);
}
static MP_DEFINE_CONST_FUN_OBJ_1(peak_stack_obj, peak_stack);
// emulator.ctrl_c(_) is as if the key were pressed. Schedule it, to choose the moment.
static mp_obj_t ctrl_c(mp_obj_t unused) {
    mp_sched_keyboard_interrupt();
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_1(ctrl_c_obj, ctrl_c);
static const mp_rom_map_elem_t emulator_table[] = {
    { MP_ROM_QSTR(MP_QSTR_ctrl_c), MP_ROM_PTR(&ctrl_c_obj) },
    { MP_ROM_QSTR(MP_QSTR_peak_stack), MP_ROM_PTR(&peak_stack_obj) },
};
static MP_DEFINE_CONST_DICT(emulator_dict, emulator_table);
const mp_obj_module_t emulator_module = { { &mp_type_module }, (mp_obj_dict_t *)&emulator_dict };
MP_REGISTER_MODULE(MP_QSTR_emulator, emulator_module);

static void session(void) {
    int ret = pyexec_file_if_exists("boot.py");
    if (ret && !(ret & PYEXEC_FORCED_EXIT) && pyexec_mode_kind == PYEXEC_MODE_FRIENDLY_REPL) {
        ret = pyexec_file_if_exists("main.py");
    }
    if (!(ret & PYEXEC_FORCED_EXIT)) {
        while (!(pyexec_mode_kind == PYEXEC_MODE_RAW_REPL ? pyexec_raw_repl() : pyexec_friendly_repl())) {
        }
    }
}

void board_main(void) {
    extern char _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
    memcpy(_sdata, _sidata, _edata - _sdata);
    memset(_sbss, 0, _ebss - _sbss);
    mp_hal_set_interrupt_char(-1);
    hw_init();
    #if defined(__riscv)
    if (SETTINGS->faults_on_native_code) {
        forbid_execution(HEAP, ROMFS);
    }
    #endif
    for (;;) {
        init_stack();
        gc_init(HEAP, HEAP + SETTINGS->heap_bytes);
        mp_init();
        readline_init0();
        mount_flash();
        session();
        mp_hal_stdout_tx_str("MPY: soft reboot\r\n");
        gc_sweep_all();
        mp_deinit();
    }
}

void gc_collect(void) {
    gc_collect_start();
    gc_helper_collect_regs_and_stack();
    gc_collect_end();
}

void fault(void) {
    mp_hal_stdout_tx_str("\r\nFATAL: CPU fault\r\n");
    hw_reset();
}

void nlr_jump_fail(void *val) {
    mp_hal_stdout_tx_str("\r\nFATAL: uncaught exception\r\n");
    hw_reset();
}
