# Generated from kernels/source/lasting.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def fill(a: int) -> int:
 b = c = 0
 c = a
 a = 0
 b = ptr32(c)[0]
 d = ptr32(c)[0] + ptr32(c)[1]
 while b < d:
  ptr8(b)[0] = ptr8(ptr32(c)[2] + a)[0]
  a = 1 + a
  if a == ptr32(c)[3]:
   a = 0
  b = 1 + b
 return 0

@micropython.viper
def expect(a: int) -> int:
 b = c = 0
 b = a
 c = ptr32(b)[0]
 a = ptr32(c)[1]
 e = ptr32(b)[1]
 f = ptr32(b)[2]
 d = ptr32(b)[3]
 b = ptr32(c)[4]
 if 3 & a:
  a = 0
 else:
  if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
   a = 0
  elif ptr32(a)[1] & 127 != e or ptr32(a)[2] != d:
   a = 0
  else:
   a = ptr32(a)[3] + (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) * f
 if not a:
  return -2
 return 0
