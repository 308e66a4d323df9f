# Generated from kernels/source/listening.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def check_sample(a: int) -> int:
 b = c = 0
 c = a
 b = ptr32(c)[0]
 a = ptr32(b)[1]
 c = ptr32(ptr32(c)[1])[8]
 b = ptr32(b)[4]
 if 3 & a:
  a = 0
 else:
  if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
   a = 0
  elif ptr32(a)[1] & 127 != 104 or ptr32(a)[2] != c:
   a = 0
  else:
   a = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 1)
 return 0 if a else -2

@micropython.viper
def publish(a: int) -> int:
 b = c = 0
 e = a
 f = ptr32(e)[0]
 d = ptr32(e)[1]
 if ptr32(d)[14]:
  ptr32(f + 4)[0] = ptr32(ptr32(f)[4])[12]
  return 0
 a = ptr32(f)[1]
 c = ptr32(d)[8]
 b = ptr32(f)[4]
 if 3 & a:
  b = 0
 else:
  if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
   b = 0
  elif ptr32(a)[1] & 127 != 104 or ptr32(a)[2] != c:
   b = 0
  else:
   b = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 1)
 if not b:
  return -2
 a = ptr32(e)[2]
 c = (ptr32(d)[8] << 1) + a
 while a < c:
  ptr16(b)[0] = ptr16(a)[0]
  b = 2 + b
  a = 2 + a
 if ptr32(e)[3] >= ptr32(d)[6]:
  ptr32(d + 56)[0] = ptr32(d)[6]
  ptr32(d + 60)[0] = 0
  ptr32(d + 64)[0] = 0
  a = ptr32(e)[6]
  ptr32(d + 68)[0] = ptr32(e)[5]
  ptr32(d + 72)[0] = a
 else:
  b = ptr32(e)[2]
  a = ptr32(e)[2] + (ptr32(d)[7] - ptr32(e)[4] << 1)
  c = (ptr32(e)[4] << 1) + a
  while a < c:
   ptr16(b)[0] = ptr16(a)[0]
   b = 2 + b
   a = 2 + a
  a = ptr32(e)[4]
  ptr32(d + 56)[0] = ptr32(e)[3]
  ptr32(d + 64)[0] = a
 ptr32(d + 76)[0] = 0
 ptr32(f + 4)[0] = ptr32(ptr32(f)[4])[13]
 return 0
