// A Raspberry Pi Pico on rp2040js, with its USB console on stdin and stdout. ../pico.py runs it:
//
//     node emulator.mjs BUILD_FOLDER CLOCK_FILE
//
// The clock file always holds the board's milliseconds, in 32 bits. A fault ends the process.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const NANOS_PER_CYCLE = 8; // 125 MHz
const NANOS_PER_MILLISECOND = 1e6;
const FLASH_START = 0x10000000;
const ROM_END = 0x4000;
const ROM_FUNCTION_TABLE = 0x14;
const THUMB_BIT = 1;
const ERASED = 0xff;
const IDLE_CYCLES = 10_000; // a millisecond with fewer than these had only interrupts in it

const [folder, clockPath] = process.argv.slice(2);
const built = (name) => path.resolve(folder, name);
const { Simulator, USBCDC } = createRequire(import.meta.url)(built('rp2040js/dist/cjs'));
const { rp2040: chip, clock } = new Simulator();
const { core, flash } = chip;
const rom = fs.readFileSync(built('bootrom.bin'));

function fault(cause) {
  console.error(`${cause}, at 0x${core.PC.toString(16)}`);
  process.exit(1);
}

const ignore = () => {};
console.warn = ignore; // of the missing second core, at every reset
chip.onBreak = (code) => fault(`breakpoint ${code}`);
chip.logger = {
  debug: ignore,
  info: ignore,
  // Other warnings are of registers that rp2040js leaves out, and that the firmware can do without.
  warn(_, message) {
    if (/invalid memory|undefined address|not implemented at/.test(message)) fault(message);
  },
  error: (_, message) => fault(message),
};

// rp2040js has no flash chip, so the boot ROM's functions for it are done here, in no time.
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

function step() {
  const standIn = core.PC < ROM_END && flashFunctions.get(core.PC);
  if (standIn) {
    standIn(...core.registers);
    core.PC = core.LR & ~THUMB_BIT;
  }
  return core.executeInstruction();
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

const clockFile = fs.openSync(clockPath, 'r+');

function publishTime() {
  const milliseconds = Uint32Array.of(clock.nanos / NANOS_PER_MILLISECOND);
  fs.writeSync(clockFile, milliseconds, 0, milliseconds.byteLength, 0);
}

function runMillisecond() {
  sendToBoard();
  const end = clock.nanos + NANOS_PER_MILLISECOND;
  let worked = 0;
  while (clock.nanos < end) {
    if (core.waiting) {
      clock.tick(Math.min(clock.nanosToNextAlarm || Infinity, end - clock.nanos));
    } else {
      const cycles = step();
      clock.tick(cycles * NANOS_PER_CYCLE);
      worked += cycles;
    }
  }
  publishTime();
  // Idle time must pass no faster than real time, or the board would give up on the host.
  if (worked < IDLE_CYCLES) setTimeout(runMillisecond, 1);
  else setImmediate(runMillisecond);
}

chip.loadBootrom(new Uint32Array(new Uint8Array(rom).buffer));
flash.set(fs.readFileSync(built('firmware.bin')));
core.PC = FLASH_START;
runMillisecond();
