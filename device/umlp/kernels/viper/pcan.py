# Generated from kernels/source/pcan.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def pcan(a: int) -> int:
 b = c = 0
 ptr32(28 + a)[0] = 0
 d = ptr32(a)[3]
 while 0 < d:
  b = 0
  c = ptr32(a)[4]
  while b < c:
   ptr32(24 + a)[0] = b
   _0_take_band(a >> 2)
   ptr32(28 + a)[0] = ptr32(a)[7] + 1
   b = 1 + b
  d = d - 1
 return 0

@micropython.viper
def _0_take_band(a: int) -> int:
 b = c = 0
 e = a << 2
 a = (ptr16(ptr32(e)[0] + (ptr32(e)[7] << 1))[0] << 16 >> 16 << 15 >> ptr32(e)[5]) + 17035 >> 1
 if a < -1:
  a = -1
 if 14195 < a:
  a = 14195
 b = 23637 * a >> 9
 a = 32767 & b
 b = 32768 + a - (((32768 - a) * a >> 15) * ((2576 * a >> 15) + 9978) >> 15) << 14 >> 29 - (b >> 15)
 c = b << 10
 a = ptr32(ptr32(e)[2] + (ptr32(e)[6] << 2))[0]
 f = c - a
 d = 3932 if ptr32(e)[6] & 1 else 1636
 a = (f >> 16) * d + ((f & 65535) * d >> 16) + a
 ptr32(ptr32(e)[2] + (ptr32(e)[6] << 2))[0] = a
 d = c - a >> 10
 b = (b >> 16) * 3276 + ((65535 & b) * 3276 >> 16)
 if d < b:
  d = b
 g = ptr32(e)[1]
 f = 10240 + a
 c = 32
 b = f
 a = int(uint(b) >> 16)
 if a:
  b = a
  c = 16
 a = int(uint(b) >> 8)
 if a:
  b = a
  c = c - 8
 a = int(uint(b) >> 4)
 if a:
  b = a
  c = c - 4
 a = int(uint(b) >> 2)
 if a:
  b = a
  c = c - 2
 a = int(uint(b) >> 1)
 if a:
  b = a
  c = c - 1
 a = c - b
 if a == 32:
  a = -1048576
 else:
  b = int(uint(f << a) >> 16) & 32767
  a = ((31 - a << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5) - 7168) * 22713 + 16384 >> 15
 b = (15615 - (62259 * a >> 16)) * 23637 >> 9
 a = 32767 & b
 a = ((32768 + a - (((32768 - a) * a >> 15) * ((2576 * a >> 15) + 9978) >> 15) << 14 >> 29 - (b >> 15)) + 1 >> 1) * d >> 6
 d = a * a >> 20 if a < 8192 else (a >> 6) - 64
 if d:
  c = 32
  b = d
  a = int(uint(b) >> 16)
  if a:
   b = a
   c = 16
  a = int(uint(b) >> 8)
  if a:
   b = a
   c = c - 8
  a = int(uint(b) >> 4)
  if a:
   b = a
   c = c - 4
  a = int(uint(b) >> 2)
  if a:
   b = a
   c = c - 2
  a = int(uint(b) >> 1)
  if a:
   b = a
   c = c - 1
  a = c - b
  if a == 32:
   a = -1048576
  else:
   b = int(uint(d << a) >> 16) & 32767
   a = ((31 - a << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5) + 3072) * 22713 + 16384 >> 15
  a = 5 * a >> 1
 else:
  a = 0
 ptr16((ptr32(e)[7] << 1) + g)[0] = a
 return 0
