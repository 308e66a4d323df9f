# Generated from kernels/source/listening.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def check_sample(a: int) -> int:
 b = c = 0
 c = a
 b = ptr32(c)[0]
 a = ptr32(b)[1]
 c = ptr32(ptr32(c)[1])[11]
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
 f = a
 g = ptr32(f)[0]
 e = ptr32(f)[1]
 if ptr32(e)[17]:
  ptr32(g + 4)[0] = ptr32(ptr32(g)[4])[12]
  return 0
 a = ptr32(g)[1]
 c = ptr32(e)[11]
 b = ptr32(g)[4]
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
 c = ptr32(f)[2]
 d = ptr32(e)[11]
 a = 0
 while a < d:
  ptr16((a << 1) + b)[0] = ptr16((a << 1) + c)[0]
  a = 1 + a
 if ptr32(f)[3] >= ptr32(e)[9]:
  ptr32(e + 68)[0] = ptr32(e)[9]
  ptr32(e + 72)[0] = 0
  ptr32(e + 76)[0] = 0
  a = ptr32(f)[6]
  ptr32(e + 80)[0] = ptr32(f)[5]
  ptr32(e + 84)[0] = a
 else:
  b = ptr32(f)[2]
  c = ptr32(f)[2] + (ptr32(e)[10] - ptr32(f)[4] << 1)
  d = ptr32(f)[4]
  a = 0
  while a < d:
   ptr16((a << 1) + b)[0] = ptr16((a << 1) + c)[0]
   a = 1 + a
  a = ptr32(f)[4]
  ptr32(e + 68)[0] = ptr32(f)[3]
  ptr32(e + 76)[0] = a
 ptr32(e + 88)[0] = 0
 ptr32(g + 4)[0] = ptr32(ptr32(g)[4])[13]
 return 0
