# Generated from kernels/source/listening.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def check_sample(a: int) -> int:
 b = c = 0
 b = a
 a = ptr32(ptr32(b)[0])[1]
 c = ptr32(ptr32(b)[1])[17]
 b = ptr32(ptr32(b)[0])[4]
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
 d = a
 k = 0
 l = 0
 j = ptr32(d)[0]
 c = ptr32(d)[1]
 if not ptr32(128 + c)[0]:
  a = ptr32(d)[1]
  b = ptr32(a)[31] + 12
  e = ptr32(d)[3]
  ptr32(124 + a)[0] = 0 if b == ptr32(d)[7] else b
  ptr32(128 + a)[0] = e
  a = ptr32(a)[31] + a + 136
  ptr32(a)[0] = 0
  ptr32(4 + a)[0] = 0
  ptr32(8 + a)[0] = 0
 if ptr32(c)[22]:
  k = 1
 else:
  l = 1
 if k:
  ptr32(j + 4)[0] = ptr32(ptr32(j)[4])[12]
  a = 0
 if l:
  a = ptr32(ptr32(d)[0])[1]
  e = ptr32(ptr32(d)[1])[17]
  b = ptr32(ptr32(d)[0])[4]
  if 3 & a:
   i = 0
  else:
   if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
    i = 0
   elif ptr32(a)[1] & 127 != 104 or ptr32(a)[2] != e:
    i = 0
   else:
    i = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 1)
  if not i:
   a = -2
  else:
   f = 0
   g = 0
   e = 0
   a = 0
   h = ptr32(d)[7]
   while a < h:
    b = c + a + 136
    f = ptr32(b)[0] + f
    g = ptr32(b)[1] + g
    e = ptr32(b)[2] | e
    a = 12 + a
   b = ptr32(d)[2]
   h = ptr32(c)[16] + 2
   a = 0
   while a < h:
    ptr16((a << 1) + i)[0] = ptr16((a << 1) + b)[0]
    a = 1 + a
   a = f + g if e < 0 else f
   if 65535 < a:
    a = 65535
   ptr16((ptr32(c)[16] << 1) + i + 4)[0] = a
   if ptr32(d)[3] >= ptr32(c)[15]:
    ptr32(88 + c)[0] = ptr32(c)[15]
    ptr32(92 + c)[0] = 0
    ptr32(100 + c)[0] = 0
    a = ptr32(d)[6]
    ptr32(104 + c)[0] = ptr32(d)[5]
    ptr32(108 + c)[0] = a
    ptr32(96 + c)[0] = 0
    a = ptr32(d)[1]
    b = ptr32(a)[31] + 12
    f = ptr32(d)[3]
    ptr32(124 + a)[0] = 0 if b == ptr32(d)[7] else b
    ptr32(128 + a)[0] = f
    a = ptr32(a)[31] + a + 136
    ptr32(a)[0] = 0
    ptr32(4 + a)[0] = 0
    ptr32(8 + a)[0] = 0
   else:
    b = ptr32(d)[2]
    f = ptr32(d)[2] + (ptr32(c)[16] - ptr32(d)[4] << 1)
    g = ptr32(d)[4]
    a = 0
    while a < g:
     ptr16((a << 1) + b)[0] = ptr16((a << 1) + f)[0]
     a = 1 + a
    a = ptr32(d)[4]
    ptr32(88 + c)[0] = ptr32(d)[3]
    ptr32(100 + c)[0] = a
   ptr32(j + 4)[0] = ptr32(ptr32(j)[4])[13]
   a = -5 if 256 >= ptr32(c)[30] and e & 255 else 0
 return a
