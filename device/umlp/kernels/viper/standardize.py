# Generated from kernels/source/standardize.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def standardize(a: int) -> int:
 b = c = 0
 g = a
 d = ptr32(g)[0]
 c = ptr32(g)[1]
 f = ptr32(g)[5]
 h = ptr32(g)[3]
 while 0 < h:
  b = ptr32(g)[2]
  e = ptr32(g)[2] + (ptr32(g)[4] << 2)
  while b < e:
   a = ((ptr16(d)[0] << 16 >> 16) - (ptr16(b)[0] << 16 >> 16)) * (ptr16(b)[1] << 16 >> 16) >> f
   if a < -32767:
    a = -32767
   if 32767 < a:
    a = 32767
   ptr16(c)[0] = a
   d = d + 2
   c = 2 + c
   b = 4 + b
  h = h - 1
 return 0
