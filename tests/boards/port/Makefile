# make MPY=<MicroPython source tree> BOARD=<name> BUILD=<dir>. ../build.sh runs it.
# A board is named for its CPU, with `plain` after it for no native emitter, `noasm` for no inline
# assembler, or `packed` for floats that are packed into 30 bits of an object's word.
CPU = $(patsubst %packed,%,$(patsubst %plain,%,$(BOARD:%noasm=%)))
include $(MPY)/py/mkenv.mk

ROM_BASE = 0
RAM_BASE = 0x20000000
CROSS_COMPILE = arm-none-eabi-
GCHELPER = thumb2
ARCH_m0 = -mthumb -mcpu=cortex-m0 -DSOC_NRF51
ARCH_m3 = -mthumb -mcpu=cortex-m3 -DSOC_MPS2
ARCH_m4 = -mthumb -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -DSOC_MPS2
ARCH_m7 = -mthumb -mcpu=cortex-m7 -mfpu=fpv5-d16 -mfloat-abi=hard -DSOC_MPS2
ARCH_m33 = -mthumb -mcpu=cortex-m33 -mfpu=fpv5-sp-d16 -mfloat-abi=hard -DSOC_AN505
ARCH_rv32 = -march=rv32imac -misa-spec=2.2 -mabi=ilp32 --specs=picolibc.specs
XTENSA = -Ixtensa -mtext-section-literals -mlongcalls -isystem /usr/lib/xtensa-lx106-elf/include
ARCH_lx106 = $(XTENSA)
ARCH_xtensawin = $(XTENSA) -DWINDOWED=1 -mabi=windowed -Wa,xtensa/windowed.inc
ENTRY = ROM_BASE
LIBS = -lgcc
ifeq ($(CPU),m0)
GCHELPER = thumb1
else ifeq ($(CPU),m33)
ROM_BASE = 0x10000000
RAM_BASE = 0x38000000
else ifeq ($(CPU),rv32)
CROSS_COMPILE = riscv64-unknown-elf-
GCHELPER = rv32i
ROM_BASE = 0x80000000
RAM_BASE = 0x80100000
else ifneq ($(filter $(CPU),lx106 xtensawin),)
CROSS_COMPILE = xtensa-lx106-elf-
GCHELPER =
ROM_BASE = 0x60000000
RAM_BASE = 0x60100000
ENTRY = _start
endif

MICROPY_VFS_LFS2 = 1
MICROPY_VFS_FAT = 1
QSTR_DEFS = qstrdefsport.h
include $(TOP)/py/py.mk
include $(TOP)/extmod/extmod.mk

CFLAGS += $(ARCH_$(CPU)) -I. -I$(TOP) -I$(BUILD) -std=gnu99 -Wall -Os -DNDEBUG
CFLAGS += -ffunction-sections -fdata-sections -DRAM_BASE=$(RAM_BASE) -DMICROPY_HW_MCU_NAME='"$(CPU)"'
CFLAGS += $(if $(filter %plain,$(BOARD)),-DNO_NATIVE) $(if $(filter %noasm,$(BOARD)),-DNO_ASSEMBLER)
CFLAGS += $(if $(filter %packed,$(BOARD)),-DMICROPY_OBJ_REPR=MICROPY_OBJ_REPR_C)
# m4packed reads a packed float as MicroPython 1.25 does, and m7packed as later releases do.
CFLAGS += -DREFILLED_BITS=$(if $(filter m7packed,$(BOARD)),3,0)
AFLAGS += $(filter -m%,$(ARCH_$(CPU)))

SRC_C = main.c shared/libc/string0.c shared/readline/readline.c shared/timeutils/timeutils.c \
	$(addprefix shared/runtime/,gchelper_$(if $(GCHELPER),native,generic).c interrupt_char.c pyexec.c stdout_helpers.c sys_stdio_mphal.c) \
	$(SRC_LIB_LIBM_C) $(SRC_LIB_LIBM_SQRT_SW_C)
SRC_QSTR += $(filter-out lib/%,$(SRC_C))
OBJ = $(PY_O) $(addprefix $(BUILD)/,$(SRC_C:.c=.o) $(if $(GCHELPER),shared/runtime/gchelper_$(GCHELPER).o,xtensa/start.o))
$(BUILD)/shared/libc/string0.o: CFLAGS += -fno-builtin

all: $(BUILD)/firmware.elf

# Debian's Xtensa libgcc omits what the ESP8266 has in ROM. Rebuild that from gcc-12-source's
# libgcc/config/xtensa/*.S, unpacked in $(LIBGCC_SRC).
ifeq ($(GCHELPER),)
MISSING = addsubsf3 mulsf3 fixunssfsi floatsisf floatsidf extendsfdf2 truncdfsf2 divsi3 udivsi3 umodsi3 umulsidi3
CALL0 = $(CC) -Os -Ixtensa -mtext-section-literals -mlongcalls -ffreestanding
LIBS = $(BUILD)/libgcc0.a
$(BUILD)/firmware.elf: $(LIBS)
$(LIBS): xtensa/int64.c
	mkdir -p $(BUILD)/gcc && cp `$(CC) -print-libgcc-file-name` $@
	for f in $(MISSING); do $(CALL0) -DL_$$f -c -o $(BUILD)/gcc/$$f.o $(LIBGCC_SRC)/lib1funcs.S || exit; done
	$(CALL0) -c -o $(BUILD)/gcc/int64.o $<
	$(AR) rs $@ $(BUILD)/gcc/*.o
	$(if $(filter $(CPU),xtensawin),$(OBJCOPY) --prefix-symbols=c0_ -R .xtensa.info $@)
CFLAGS_START = -DLIBGCC="`$(CROSS_COMPILE)nm -g $(LIBS) | sed -nE 's/.* T c0_(__[a-z]*(si|di|sf|df)[0-9]?)$$/\1/p' | sort -u | xargs`"
$(BUILD)/xtensa/start.o: $(LIBS)
endif
$(BUILD)/xtensa/start.o: xtensa/start.S
	$(Q)$(CC) $(CFLAGS) $(CFLAGS_START) -c -o $@ xtensa/start.S

$(BUILD)/firmware.elf: $(OBJ) link.ld
	$(Q)$(CC) $(ARCH_$(CPU)) -nostdlib -Wl,--defsym=ROM_BASE=$(ROM_BASE),--defsym=RAM_BASE=$(RAM_BASE) \
		-T link.ld -Wl,--gc-sections,--no-warn-rwx-segments,-e,$(ENTRY) -o $@ $(OBJ) $(LIBS)
	$(Q)$(SIZE) $@

include $(TOP)/py/mkrules.mk
