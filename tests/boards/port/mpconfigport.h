// A Pico-like MicroPython configuration for QEMU machines.
#include <stdint.h>
#include <alloca.h>

#define MICROPY_CONFIG_ROM_LEVEL (MICROPY_CONFIG_ROM_LEVEL_EXTRA_FEATURES)
#if defined(__thumb__)
#if !defined(NO_NATIVE)
#define MICROPY_EMIT_THUMB (1)
#define MICROPY_EMIT_INLINE_THUMB (1)
#endif
#if !defined(__thumb2__)
#define MICROPY_EMIT_THUMB_ARMV7M (0)
#endif
#if !defined(__ARM_FP)
#define MICROPY_EMIT_INLINE_THUMB_FLOAT (0)
#endif
#define MICROPY_MAKE_POINTER_CALLABLE(p) ((void *)((mp_uint_t)(p) | 1))
#elif defined(__riscv)
#define MICROPY_EMIT_RV32 (1)
#if !defined(NO_ASSEMBLER)
#define MICROPY_EMIT_INLINE_RV32 (1)
#endif
#elif defined(__XTENSA__)
#if WINDOWED
#define MICROPY_EMIT_XTENSAWIN (1)
#define MICROPY_NLR_SETJMP (1)
#else
#define MICROPY_EMIT_XTENSA (1)
#define MICROPY_EMIT_INLINE_XTENSA (1)
#endif
#define MICROPY_GCREGS_SETJMP (1)
void uart_poll(void); // Ctrl-C is seen only by bytecode loops here
#define MICROPY_VM_HOOK_LOOP { int p; __asm volatile ("rsr %0, interrupt" : "=r" (p)); if (p & 1) { uart_poll(); } }
#endif

#define MICROPY_ALLOC_PATH_MAX (128)
#define MICROPY_OPT_COMPUTED_GOTO (1)
#define MICROPY_PERSISTENT_CODE_LOAD (1)
#define MICROPY_READER_VFS (1)
#define MICROPY_ENABLE_GC (1)
void check_stack(void);
#define MICROPY_BOARD_AFTER_PYTHON_EXEC(...) check_stack()
#define MICROPY_LONGINT_IMPL (MICROPY_LONGINT_IMPL_MPZ)
#define MICROPY_FLOAT_IMPL (MICROPY_FLOAT_IMPL_FLOAT)
#define MICROPY_USE_INTERNAL_ERRNO (1)
#define MICROPY_EPOCH_IS_1970 (1)
#define MICROPY_PY_SYS_PLATFORM "qemu"
#define MICROPY_PY_ASYNCIO (0)
#define MICROPY_PY_OS_UNAME (1)
#define MICROPY_PY_TIME_GMTIME_LOCALTIME_MKTIME (0)
#define MICROPY_PY_MACHINE (1)
#define MICROPY_PY_MACHINE_INCLUDEFILE "modmachine_port.h"
#define MICROPY_PY_MACHINE_RESET (1)
#define MICROPY_PY_MACHINE_SIGNAL (0)
#define MICROPY_VFS (1)
#define MICROPY_VFS_ROM (1)
#define MICROPY_FATFS_ENABLE_LFN (1)
#define MICROPY_FATFS_LFN_CODE_PAGE 437
#define MICROPY_FATFS_RPATH (2)
#define MICROPY_HW_BOARD_NAME "qemu"
#define MP_NEED_LOG2 (1)
#define MP_SSIZE_MAX (0x7fffffff)
#define MP_STATE_PORT MP_STATE_VM

typedef intptr_t mp_int_t;
typedef uintptr_t mp_uint_t;
typedef long mp_off_t;
