# Generated from kernels/source/learning.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def set_class(a: int) -> int:
 b = c = 0
 b = a
 a = ptr32(ptr32(b)[0])[1]
 d = ptr32(b)[2]
 e = a >> 1
 if not 1 & a:
  a = 1
 else:
  a = d
  if a < 2:
   a = 2
  a = 1 if uint(e) >= uint(a) else 0
 if a:
  return -2
 a = ptr32(b)[1]
 c = ptr32(b)[1] + (d << 1)
 while a < c:
  ptr16(a)[0] = ptr32(b)[4]
  a = 2 + a
 if 1 < d:
  ptr16(ptr32(b)[1] + (e << 1))[0] = ptr32(b)[3]
 elif e == 1:
  ptr16(ptr32(b)[1])[0] = ptr32(b)[3]
 return 0

@micropython.viper
def find_class(a: int) -> int:
 b = c = 0
 d = a
 h = ptr32(d)[2]
 i = ptr32(d)[3] - ptr32(d)[4]
 f = ptr32(d)[1]
 j = ptr32(d)[5]
 c = ptr16(f)[0] << 16 >> 16
 g = f
 a = f + 2
 e = (h << 1) + f
 while a < e:
  b = ptr16(a)[0] << 16 >> 16
  if c < b:
   c = b
   g = a
  a = 2 + a
 g = g - f >> 1
 if j < c:
  g = 1
 f = g if 1 < h else g - 1
 b = 0
 c = 0
 while c < h:
  e = ptr32(d)[3] if c == f else ptr32(d)[4]
  a = (ptr16(ptr32(d)[1] + (c << 1))[0] << 16 >> 16) - e
  if a < 0:
   a = 0 - a
  if b < a:
   b = a
  if i >> 10 >= a:
   ptr16(ptr32(d)[1] + (c << 1))[0] = e
  c = 1 + c
 if i >> 2 >= b:
  pass
 else:
  if h < 2:
   h = 2
  g = g + h
 ptr32(ptr32(d)[0] + 4)[0] = (g << 1) + 1
 return 0

@micropython.viper
def count_class(a: int) -> int:
 b = c = 0
 d = a
 b = ptr32(d)[2]
 a = ptr32(ptr32(d)[0])[1] >> 1
 c = ptr32(d)[1] + b
 if a >= ptr32(d)[1]:
  a = a - ptr32(d)[1]
 if ptr8(b + a)[0] == ptr8(c)[0]:
  return -2
 ptr8(b + a)[0] = ptr8(b + a)[0] + 1
 a = b
 while a < c:
  if not ptr8(a)[0]:
   return 0
  a = 1 + a
 a = ptr8(c)[0] + 1
 if 100 < a:
  a = 100
 ptr8(c)[0] = a
 while b < c:
  ptr8(b)[0] = 0
  b = 1 + b
 return 0

@micropython.viper
def refuse_clipped(a: int) -> int:
 return 0 if ptr32(ptr32(a)[0])[2] == 1 else -2

@micropython.viper
def count_step(a: int) -> int:
 a = ptr32(a)[0]
 ptr32(12 + a)[0] = (ptr32(a)[3] >> 1 << 1) + 3
 ptr32(4 + a)[0] = ptr32(ptr32(a)[4])[11]
 return 0

@micropython.viper
def subtract(a: int) -> int:
 b = c = 0
 g = ptr32(a)[0]
 f = ptr32(a)[1]
 e = ptr32(a)[3]
 j = ptr32(a)[5]
 h = ptr32(a)[6]
 b = ptr32(j)[3] << 2
 if h < b:
  h = b
 b = 0
 c = ptr32(a)[4]
 i = ptr32(a)[4] + (ptr32(a)[2] << 2)
 while c < i:
  d = (ptr16(g)[0] << 16 >> 16) - (ptr16(f)[0] << 16 >> 16)
  ptr32(e)[0] = d
  a = d
  if a < 0:
   a = 0 - a
  if h < a:
   a = h
  if b < a:
   b = a
  ptr32(c)[0] = (0 - a if d < 0 else a) << 14
  g = g + 2
  f = f + 2
  e = e + 4
  c = 4 + c
 ptr32(j + 12)[0] = ptr32(j)[3] + (b - ptr32(j)[3] >> 3)
 ptr32(j)[0] = 0
 return 0

@micropython.viper
def centre(a: int) -> int:
 b = c = 0
 g = a
 c = ptr32(g)[1]
 f = ptr32(g)[0] + (ptr32(g)[2] << 2)
 b = 0
 a = ptr32(g)[0]
 while a < f:
  e = ptr32(a)[0]
  d = ptr16(c)[0]
  b = (e >> 16) * d + ((e & 65535) * d >> 16) + b
  c = 2 + c
  a = 4 + a
 a = ptr32(g)[0]
 while a < f:
  ptr32(a)[0] = ptr32(a)[0] - (b << 1)
  a = 4 + a
 return 0

@micropython.viper
def slope(a: int) -> int:
 b = c = 0
 c = ptr32(a)[1]
 e = ptr32(a)[3]
 g = ptr32(a)[4] >> 1
 if 32767 < g:
  g = 32767
 b = ptr32(a)[0]
 f = ptr32(a)[0] + (ptr32(a)[2] << 2)
 while b < f:
  a = ptr16(c)[0] << 16 >> 16
  if 2 >= e:
   a = 32767 if 0 < a else g
  elif e == 3:
   a = (32768 - a) * a >> 15
  elif e == 4:
   a = 32768 - (a * a >> 15)
   if 32767 < a:
    a = 32767
  d = ptr32(b)[0]
  ptr32(b)[0] = (d >> 16) * a + ((d & 65535) * a >> 16)
  c = 2 + c
  b = 4 + b
 return 0

@micropython.viper
def normalize(a: int) -> int:
 b = c = 0
 f = a
 d = ptr32(f)[1]
 e = ptr32(f)[0] + (ptr32(f)[2] << 2)
 c = 0
 a = ptr32(f)[0]
 while a < e:
  b = ptr32(a)[0]
  if b < 0:
   b = 0 - b
  c = c | b
  a = 4 + a
 if c:
  b = 32
  a = int(uint(c) >> 16)
  if a:
   c = a
   b = 16
  a = int(uint(c) >> 8)
  if a:
   c = a
   b = b - 8
  a = int(uint(c) >> 4)
  if a:
   c = a
   b = b - 4
  a = int(uint(c) >> 2)
  if a:
   c = a
   b = b - 2
  a = int(uint(c) >> 1)
  if a:
   c = a
   b = b - 1
  h = 32 - (b - c) - 14
 else:
  h = 0
 c = 0 - h
 if c < 0:
  c = 0
 b = h
 if b < 0:
  b = 0
 g = 1 << b >> 1
 a = ptr32(f)[0]
 while a < e:
  ptr16(d)[0] = (ptr32(a)[0] << c) + g >> b
  d = d + 2
  a = 4 + a
 a = ptr32(f)[3]
 ptr32(a)[0] = ptr32(a)[0] + (ptr32(f)[4] - h)
 ptr16(ptr32(f)[1] + (ptr32(f)[2] << 1))[0] = ptr32(ptr32(f)[3])[0]
 return 0

@micropython.viper
def pass_back(a: int) -> int:
 b = c = 0
 h = a
 g = ptr32(h)[0]
 d = ptr32(h)[5]
 f = ptr32(h)[3] + (ptr32(h)[4] << 4)
 e = ptr32(h)[2]
 i = ptr32(h)[2] + (ptr32(h)[1] << 1)
 while e < i:
  c = ptr16(e)[0] << 16 >> 16
  if c:
   b = g
   a = ptr32(h)[3]
   while a < f:
    ptr32(a)[0] = ptr32(a)[0] + ((ptr16(b)[0] << 16 >> 16) * c >> d)
    ptr32(4 + a)[0] = ptr32(a)[1] + ((ptr16(b)[1] << 16 >> 16) * c >> d)
    ptr32(8 + a)[0] = ptr32(a)[2] + ((ptr16(b)[2] << 16 >> 16) * c >> d)
    ptr32(12 + a)[0] = ptr32(a)[3] + ((ptr16(b)[3] << 16 >> 16) * c >> d)
    b = 8 + b
    a = 16 + a
  g = (ptr32(h)[4] << 3) + g
  e = e + 2
 return 0

@micropython.viper
def restrain(a: int) -> int:
 b = c = 0
 e = a
 f = ptr16(ptr32(e)[3] + (ptr32(e)[4] << 1))[0] << 16 >> 16
 a = ptr32(e)[3]
 b = 0
 d = (ptr32(e)[4] << 1) + a
 while a < d:
  c = ptr16(a)[0] << 16 >> 16
  b = (c * c >> 14) + b
  a = 2 + a
 c = 32
 a = int(uint(b) >> 16)
 if a:
  b = a
  c = 16
 a = int(uint(b) >> 8)
 if a:
  b = a
  c = c - 8
 a = int(uint(b) >> 4)
 if a:
  b = a
  c = c - 4
 a = int(uint(b) >> 2)
 if a:
  b = a
  c = c - 2
 a = int(uint(b) >> 1)
 if a:
  b = a
  c = c - 1
 g = 32 - (c - b) - (f << 1)
 if ptr32(e)[7]:
  ptr32(ptr32(e)[5] + 8)[0] = g
 h = ptr32(e)[2]
 a = ptr32(e)[0]
 c = 0
 d = (ptr32(e)[1] << 1) + a
 while a < d:
  b = ptr16(a)[0] << 16 >> 16
  c = (b * b >> 14) + c
  a = 2 + a
 d = 32
 b = h + c
 a = int(uint(b) >> 16)
 if a:
  b = a
  d = 16
 a = int(uint(b) >> 8)
 if a:
  b = a
  d = d - 8
 a = int(uint(b) >> 4)
 if a:
  b = a
  d = d - 4
 a = int(uint(b) >> 2)
 if a:
  b = a
  d = d - 2
 a = int(uint(b) >> 1)
 if a:
  b = a
  d = d - 1
 a = 32 - (d - b) + g - ptr32(ptr32(e)[5])[2] - ptr32(e)[6]
 if 0 < a:
  ptr16(ptr32(e)[3] + (ptr32(e)[4] << 1))[0] = f + a
 return 0

@micropython.viper
def descend(a: int) -> int:
 b = c = 0
 f = a
 n = 1664525
 m = 1013904223
 l = 1073741823
 k = int(16384) << 16
 d = ptr32(f)[4]
 i = ptr32(ptr32(f)[3])[1]
 g = ptr16(ptr32(f)[2])[0] << 16 >> 16
 e = (ptr16(ptr32(f)[2])[1] << 16 >> 16) + (ptr16(ptr32(f)[0] + (ptr32(f)[1] << 1))[0] << 16 >> 16)
 j = 0
 if 30 < e:
  j = e - 30
  if 30 < j:
   j = 30
  e = 30
 c = ptr32(f)[0]
 h = ptr32(f)[0] + (ptr32(f)[1] << 1)
 while c < h:
  a = (ptr16(c)[0] << 16 >> 16) * g
  if a:
   if e >= 0:
    i = i * n + m & l
    a = (a >> j) + (i >> 30 - e) >> e
   else:
    b = 0 - e
    while b and uint((a >> 29) + 1) < uint(2):
     a = a + a
     b = b - 1
   a = ptr32(d)[0] + a
   if k + a >> 31:
    a = int(-16384) << 16 if a < 0 else 1073741823
   ptr32(d)[0] = a
  d = d + 4
  c = 2 + c
 ptr32(ptr32(f)[3] + 4)[0] = i
 return 0

@micropython.viper
def update(a: int) -> int:
 b = c = 0
 k = a
 s = 1048576
 r = -1048576
 o = 1664525
 n = 1013904223
 m = 1073741823
 h = ptr32(k)[0]
 i = ptr32(k)[4]
 l = ptr32(k)[5]
 p = ptr32(k)[3]
 q = ptr32(k)[3] + (ptr32(k)[1] << 2)
 while p < q:
  j = ptr32(p)[0]
  if j:
   if s < j:
    j = s
   if j < r:
    j = r
  while j:
   d = j
   if d << 16 >> 16 != d:
    d = -32768 if d < 0 else 32767
   j = j - d
   c = ptr32(ptr32(k)[6])[1] * o + n & m
   ptr32(ptr32(k)[6] + 4)[0] = c
   f = c >> 14
   e = l + 8
   g = ptr32(l)[0]
   while e != g:
    b = ptr16(e)[0]
    c = h + b
    b = i + b
    a = (ptr16(c)[0] << 16 >> 16) + ((ptr16(b)[0] << 16 >> 16) * d + f >> 16)
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16(c)[0] = a
    a = (ptr16(c)[1] << 16 >> 16) + ((ptr16(b)[1] << 16 >> 16) * d + f >> 16)
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16(2 + c)[0] = a
    a = (ptr16(c)[2] << 16 >> 16) + ((ptr16(b)[2] << 16 >> 16) * d + f >> 16)
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16(4 + c)[0] = a
    b = (ptr16(c)[3] << 16 >> 16) + ((ptr16(b)[3] << 16 >> 16) * d + f >> 16)
    if b << 16 >> 16 != b:
     b = -32768 if b < 0 else 32767
    ptr16(6 + c)[0] = b
    e = e + 2
  h = ptr32(k)[2] + h
  p = p + 4
 return 0

@micropython.viper
def clear(a: int) -> int:
 b = 0
 b = a
 a = ptr32(b)[0]
 b = ptr32(b)[0] + ptr32(b)[1]
 while a < b:
  ptr32(a)[0] = 0
  a = 4 + a
 return 0
