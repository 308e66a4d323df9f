# Generated from kernels/source/relative.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def relative(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[0] + (ptr32(g)[2] << 1)
 a = -32768
 d = ptr32(g)[1]
 b = ptr32(g)[0]
 while b < e:
  c = ptr16(b)[0] << 16 >> 16
  if a < c:
   a = c
  b = 2 + b
 c = a - ptr32(g)[3]
 f = 0 if ptr32(g)[4] else a
 a = ptr32(g)[0]
 while a < e:
  b = ptr16(a)[0] << 16 >> 16
  if b < c:
   b = c
  ptr16(d)[0] = b - f
  d = d + 2
  a = 2 + a
 return 0
