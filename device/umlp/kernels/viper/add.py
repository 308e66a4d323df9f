# Generated from kernels/source/add.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def add(a: int) -> int:
 b = c = 0
 d = ptr32(a)[0]
 c = ptr32(a)[1]
 e = ptr32(a)[6]
 g = ptr32(a)[4]
 f = ptr32(a)[5]
 b = ptr32(a)[2]
 h = ptr32(a)[2] + ptr32(a)[3]
 while b < h:
  a = ptr8(d)[0] * g + (ptr8(c)[0] * f + e) >> 12
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(b)[0] = a
  a = ptr8(d)[1] * g + (ptr8(c)[1] * f + e) >> 12
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(1 + b)[0] = a
  a = ptr8(d)[2] * g + (ptr8(c)[2] * f + e) >> 12
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(2 + b)[0] = a
  a = ptr8(d)[3] * g + (ptr8(c)[3] * f + e) >> 12
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(3 + b)[0] = a
  d = d + 4
  c = 4 + c
  b = 4 + b
 return 0
