# Generated from kernels/source/average.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def average(a: int) -> int:
 b = c = 0
 d = a
 f = 0
 h = ptr32(d)[3]
 while f < h:
  c = 0
  b = ptr32(d)[0] + (f << 1)
  a = ptr32(d)[2]
  while 0 < a:
   c = (ptr16(b)[0] << 16 >> 16) + c
   b = (ptr32(d)[3] << 1) + b
   a = a - 1
  g = ptr32(d)[1]
  b = ptr32(d)[2]
  a = (b << 15) + c + (b >> 1)
  c = b << 15
  e = 0
  b = 32768
  while b:
   if uint(a) >= uint(c):
    a = a - c
    e = e | b
   a = a << 1
   b = b >> 1
  ptr16((f << 1) + g)[0] = e - 32768
  f = f + 1
 return 0
