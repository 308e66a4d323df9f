// A Raspberry Pi Pico with both cores, on rp2350js. Its USB console is stdin and stdout.
// ../pico.py runs it:
//
//     node emulator.mjs BUILD_FOLDER STATUS_FILE FILESYSTEM_IMAGE
//
// The status file always holds two 32-bit words: the board's milliseconds, and the most bytes of
// stack that the latest thread has used. A fault ends the process.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const NANOS_PER_CYCLE = 8; // 125 MHz
const NANOS_PER_MILLISECOND = 1e6;
const FLASH_START = 0x10000000;
const FILESYSTEM_OFFSET = 0xa0000;
const ROM_END = 0x4000;
const ROM_FUNCTION_TABLE = 0x14;
const THUMB_BIT = 1;
const RAM_START = 0x20000000;
const SCRATCH_START = 0x20040000; // a thread's stack is in the heap, which lies below this
const POWER_ON_STATE_MACHINE = 0x40010;
const FORCE_OFF = 4;
const CORE_1 = 1 << 16;
const ERASED = 0xff;
const IDLE_CYCLES = 10_000; // a millisecond with fewer than these had only interrupts in it

const [folder, statusPath, imagePath] = process.argv.slice(2);
const built = (name) => path.resolve(folder, name);
const { RP2040, USBCDC } = createRequire(built('recipe'))('rp2350js');
const chip = new RP2040();
const { clock, flash } = chip;
const [main, second] = chip.core;
const rom = Buffer.from(chip.bootrom.buffer);

function fault(cause) {
  console.error(`${cause}, at 0x${chip.core[chip.currentCore].PC.toString(16)} on core ${chip.currentCore}`);
  process.exit(1);
}

const ignore = () => {};
chip.onBreak = (code) => fault(`breakpoint ${code}`);
chip.logger = {
  debug: ignore,
  info: ignore,
  // Other warnings are of registers that rp2350js leaves out, and that the firmware can do without.
  warn(_, message) {
    if (/invalid memory|undefined address|not implemented at/.test(message)) fault(message);
  },
  error: (_, message) => fault(message),
};

// rp2350js has no flash chip, so the boot ROM's functions for it are done here, in no time.
// Section 2.8.3 of the RP2040 datasheet has their table, codes and arguments.

function romFunction(code) {
  let entry = rom.readUInt16LE(ROM_FUNCTION_TABLE);
  while (rom.toString('latin1', entry, entry + 2) !== code) entry += 4;
  return rom.readUInt16LE(entry + 2) & ~THUMB_BIT;
}

function erase(offset, count) {
  flash.fill(ERASED, offset, offset + count);
}

function program(offset, source, count) {
  for (let index = 0; index < count; index++) {
    flash[offset + index] &= chip.readUint8(source + index); // as in flash, no bit can rise
  }
}

const flashFunctions = new Map([
  [romFunction('RE'), erase],
  [romFunction('RP'), program],
  ...['IF', 'EX', 'FC', 'CX'].map((code) => [romFunction(code), ignore]), // modes and the cache
]);

function step(core, number) {
  chip.currentCore = number;
  const standIn = core.PC < ROM_END && flashFunctions.get(core.PC);
  if (standIn) {
    standIn(...core.registers);
    core.PC = core.LR & ~THUMB_BIT;
  }
  return core.executeInstruction();
}

// The second core. The firmware resets it through a register that rp2350js lacks for this chip.

let isSecondOff = false;
let stackTop = 0;
let stackUsed = 0;

Object.assign(chip.peripherals[POWER_ON_STATE_MACHINE], {
  readUint32: (offset) => (offset === FORCE_OFF ? isSecondOff * CORE_1 : 0xffffffff),
  writeUint32(offset, value) {
    if (offset !== FORCE_OFF) return;
    const wasOff = isSecondOff;
    isSecondOff = Boolean(value & CORE_1);
    if (wasOff && !isSecondOff) {
      Object.assign(second, { VTOR: 0, waiting: false, enabledInterrupts: 0, pendingInterrupts: 0 });
      second.reset();
      stackTop = 0;
    }
  },
});

function stepSecond() {
  const cycles = step(second, 1);
  if (second.SP > RAM_START && second.SP < SCRATCH_START) {
    if (!stackTop) [stackTop, stackUsed] = [second.SP, 0];
    stackUsed = Math.max(stackUsed, stackTop - second.SP);
  }
  return cycles;
}

let lead = 0; // the cycles by which the second core is ahead

// Runs an instruction on the first core, and the second's for as long. Returns the cycles, or 0.
function stepBoth() {
  const secondSleeps = isSecondOff || second.waiting;
  if (secondSleeps) return main.waiting ? 0 : step(main, 0);
  if (main.waiting) return stepSecond();
  const cycles = step(main, 0);
  for (lead -= cycles; lead < 0 && !second.waiting; ) lead += stepSecond();
  return cycles;
}

// The USB console.

const usb = new USBCDC(chip.usbCtrl);
let isConnected = false;
let unsent = Buffer.alloc(0);
usb.onDeviceConnected = () => (isConnected = true);
usb.onSerialData = (bytes) => process.stdout.write(Buffer.from(bytes));
process.stdin.on('data', (bytes) => (unsent = Buffer.concat([unsent, bytes])));
process.stdin.on('end', () => process.exit(0));

function sendToBoard() {
  const count = Math.min(unsent.length, usb.txFIFO.size - usb.txFIFO.itemCount);
  if (!isConnected || count === 0) return;
  // sendSerialByte starts a packet at once, so the others are queued first to fill it.
  for (const byte of unsent.subarray(0, count - 1)) usb.txFIFO.push(byte);
  usb.sendSerialByte(unsent[count - 1]);
  unsent = unsent.subarray(count);
}

// Time.

const statusFile = fs.openSync(statusPath, 'r+');

function publishStatus() {
  const status = Uint32Array.of(clock.nanos / NANOS_PER_MILLISECOND, stackUsed);
  fs.writeSync(statusFile, status, 0, status.byteLength, 0);
}

function runMillisecond() {
  sendToBoard();
  const end = clock.nanos + NANOS_PER_MILLISECOND;
  let worked = 0;
  while (clock.nanos < end) {
    const cycles = stepBoth();
    if (cycles) clock.tick(cycles * NANOS_PER_CYCLE);
    else clock.tick(Math.min(clock.nanosToNextAlarm || Infinity, end - clock.nanos));
    worked += cycles;
  }
  publishStatus();
  // Idle time must pass no faster than real time, or the board would give up on the host.
  if (worked < IDLE_CYCLES) setTimeout(runMillisecond, 1);
  else setImmediate(runMillisecond);
}

flash.set(fs.readFileSync(built('firmware.bin')));
flash.set(fs.readFileSync(imagePath), FILESYSTEM_OFFSET);
main.PC = FLASH_START;
runMillisecond();
