# Generated from kernels/source/constant.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def copy(a: int) -> int:
 b = c = 0
 c = a
 a = ptr32(c)[0]
 b = ptr32(c)[1]
 d = ptr32(c)[2] + a
 if not (a | b) & 3:
  c = ptr32(c)[2] >> 4
  while 0 < c:
   ptr32(b)[0] = ptr32(a)[0]
   ptr32(4 + b)[0] = ptr32(a)[1]
   ptr32(8 + b)[0] = ptr32(a)[2]
   ptr32(12 + b)[0] = ptr32(a)[3]
   a = 16 + a
   b = 16 + b
   c = c - 1
 while a < d:
  ptr8(b)[0] = ptr8(a)[0]
  b = 1 + b
  a = 1 + a
 return 0
