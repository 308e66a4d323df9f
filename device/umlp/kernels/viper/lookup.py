# Generated from kernels/source/lookup.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def translate(a: int) -> int:
 b = c = 0
 d = a
 b = ptr32(d)[0]
 c = ptr32(d)[3]
 a = ptr32(d)[1]
 d = ptr32(d)[1] + ptr32(d)[2]
 while a < d:
  ptr8(a)[0] = ptr8(ptr8(b)[0] + c)[0]
  ptr8(1 + a)[0] = ptr8(ptr8(b)[1] + c)[0]
  ptr8(2 + a)[0] = ptr8(ptr8(b)[2] + c)[0]
  ptr8(3 + a)[0] = ptr8(ptr8(b)[3] + c)[0]
  b = 4 + b
  a = 4 + a
 return 0

@micropython.viper
def interpolate(a: int) -> int:
 b = c = 0
 b = a
 c = ptr32(b)[0]
 h = ptr32(b)[3]
 f = ptr32(b)[4]
 g = (1 << f) - 1
 a = ptr32(b)[1]
 i = ptr32(b)[1] + (ptr32(b)[2] << 1)
 while a < i:
  b = (ptr16(c)[0] << 16 >> 16) + 32768
  e = (b >> f << 1) + h
  d = ptr16(e)[0] << 16 >> 16
  ptr16(a)[0] = (((ptr16(e)[1] << 16 >> 16) - d) * (g & b) >> f) + d
  c = 2 + c
  a = 2 + a
 return 0
