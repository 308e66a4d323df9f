# Generated from kernels/source/relative.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def relative(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[0] + (ptr32(g)[2] << 1)
 b = -32768
 d = ptr32(g)[1]
 f = 0 - ptr32(g)[3]
 a = ptr32(g)[0]
 while a < e:
  c = ptr16(a)[0] << 16 >> 16
  if b < c:
   b = c
  a = 2 + a
 a = ptr32(g)[0]
 while a < e:
  c = (ptr16(a)[0] << 16 >> 16) - b
  if c < f:
   c = f
  ptr16(d)[0] = c
  d = d + 2
  a = 2 + a
 return 0
