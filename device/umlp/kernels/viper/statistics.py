# Generated from kernels/source/statistics.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def distance(a: int) -> int:
 b = c = 0
 c = a
 h = ptr32(c)[4]
 i = ptr32(c)[5]
 j = ptr32(c)[3]
 f = ptr32(c)[0]
 k = ptr32(c)[2]
 d = ptr16(f)[0] << 16 >> 16
 g = f
 b = f + 2
 e = (ptr32(c)[1] << 1) + f
 while b < e:
  a = ptr16(b)[0] << 16 >> 16
  if d < a:
   d = a
   g = b
  b = 2 + b
 b = g - f >> 1
 if k < d:
  b = 1
 f = ((h << 1) + 1) * b + j + 1
 e = 0
 d = 0
 b = 0
 while b < h:
  if ptr32(c)[6]:
   a = ptr8(i + b)[0]
  else:
   a = (ptr16((b << 1) + i)[0] << 16 >> 16) * ptr32(c)[7] + ptr32(c)[8] >> 15
   if a >> 8:
    a = int(uint((-1 ^ a) >> 31) >> 24)
  g = ptr16(ptr32(c)[9] + (ptr8(f + h + b)[0] << 1))[0]
  a = a - ptr8(f + b)[0]
  if a < 0:
   a = 0 - a
  a = g * a >> 8
  a = a * a
  e = (65535 & a) + e
  d = int(uint(a) >> 16) + d
  b = 1 + b
 ptr32(ptr32(c)[10])[0] = e
 ptr32(ptr32(c)[10] + 4)[0] = d
 return 0

@micropython.viper
def update_class(a: int) -> int:
 b = c = 0
 h = a
 n = 1664525
 m = 1013904223
 l = 1073741823
 b = ptr32(ptr32(h)[0])[1]
 i = ptr32(h)[3]
 if not 1 & b or uint(b >> 1) >= uint(ptr32(h)[1]):
  return 0
 e = ptr32(h)[2] + (b >> 1) * ((i << 1) + 1)
 d = ptr8(e)[0] & 15
 if d < 15:
  ptr8(e)[0] = ptr8(e)[0] + 1
 b = 1
 a = d + 1
 while a >> 16:
  b = b >> 1
  a = a >> 1
 j = 0
 c = 32768
 while c:
  if uint(b) >= uint(a):
   b = b - a
   j = j | c
  b = b << 1
  c = c >> 1
 k = 2048 if d else 0
 d = ptr32(h)[4]
 c = ptr32(ptr32(h)[7])[0]
 b = e + 1
 o = e + i + 1
 while b < o:
  c = n * c + m & l
  e = c >> 15
  g = ptr8(b)[0]
  f = ptr8(i + b)[0]
  a = (ptr16(d)[0] << 16 >> 16) * ptr32(h)[5] + ptr32(h)[6] >> 15
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  a = a - g
  ptr8(b)[0] = (j * a + e >> 15) + g
  if a < 0:
   a = 0 - a
  a = (((a << 1) - f) * k + e >> 15) + f
  if 255 < a:
   a = 255
  ptr8(i + b)[0] = a
  d = d + 2
  b = 1 + b
 ptr32(ptr32(h)[7])[0] = c
 return 0

@micropython.viper
def imagine(a: int) -> int:
 b = c = 0
 f = a
 j = 1664525
 i = 1013904223
 h = 1073741823
 g = ptr32(f)[2]
 d = ptr32(f)[3]
 c = ptr32(ptr32(f)[6])[0]
 b = ptr32(f)[1] + (ptr32(ptr32(f)[0])[1] >> 1) * ((g << 1) + 1) + 1
 k = g + b
 while b < k:
  c = j * c + i & h
  a = (ptr8(b)[0] << 4) + (((c >> 22) - (c >> 14 & 255)) * ptr8(g + b)[0] * 375 >> 12)
  if a >> 12:
   a = int(uint((-1 ^ a) >> 31) >> 20)
  e = ptr32(f)[5]
  a = ptr32(f)[4] + ((e >> 16) * a + ((e & 65535) * a >> 16))
  if a << 16 >> 16 != a:
   a = -32768 if a < 0 else 32767
  ptr16(d)[0] = a
  d = d + 2
  b = 1 + b
 ptr32(ptr32(f)[6])[0] = c
 return 0

@micropython.viper
def next_class(a: int) -> int:
 b = c = 0
 b = a
 a = ptr32(ptr32(b)[0])[1] >> 1
 c = ptr32(b)[1]
 while 0 < c:
  a = 1 + a if uint(1 + a) < uint(ptr32(b)[1]) else 0
  if ptr8(ptr32(b)[2] + ((ptr32(b)[3] << 1) + 1) * a)[0]:
   break
  c = c - 1
 ptr32(ptr32(b)[0] + 4)[0] = (a << 1) + 1
 return 0

@micropython.viper
def recentre(a: int) -> int:
 b = c = 0
 h = a
 d = ptr32(h)[2]
 f = ptr32(h)[3]
 e = ptr32(h)[4]
 g = 0
 b = ptr32(h)[0]
 i = ptr32(h)[0] + (ptr32(h)[1] << 1)
 while b < i:
  a = (ptr16(b)[0] << 16 >> 16) * f + e >> 15
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  c = (ptr16(d)[0] << 16 >> 16) * f + e >> 15
  if c >> 8:
   c = int(uint((-1 ^ c) >> 31) >> 24)
  a = a - c
  ptr16(b)[0] = a
  g = a * a + g
  d = d + 2
  b = 2 + b
 f = ptr8(ptr32(h)[7] + (ptr32(ptr32(h)[6])[1] >> 1))[0] + ptr8(ptr32(h)[8])[0]
 e = ptr32(h)[9]
 a = ptr32(h)[5]
 b = ptr32(h)[5] + g
 while b >> 16:
  a = a >> 1
  b = b >> 1
 d = 0
 c = 32768
 while c:
  if uint(a) >= uint(b):
   a = a - b
   d = d | c
  a = a << 1
  c = c >> 1
 ptr32(e)[0] = d >> f
 return 0

@micropython.viper
def distill(a: int) -> int:
 b = c = 0
 b = a
 if ptr8(ptr32(b)[1] + (ptr32(ptr32(b)[0])[1] >> 1))[0]:
  a = 0
  c = ptr32(b)[4]
  while a < c:
   ptr16(ptr32(b)[3] + (a << 1))[0] = ptr16(ptr32(b)[2] + (a << 1))[0] << 16 >> 16
   a = 1 + a
 return 0

@micropython.viper
def hinge(a: int) -> int:
 b = c = 0
 b = a
 a = 0
 e = ptr32(b)[2]
 while a < e:
  c = ptr16(ptr32(b)[1] + (a << 1))[0] << 16 >> 16
  d = ptr16(ptr32(b)[0] + (a << 1))[0] << 16 >> 16
  if c == (ptr32(b)[3] if c < d else ptr32(b)[4]):
   ptr16(ptr32(b)[1] + (a << 1))[0] = d
  a = 1 + a
 return 0

@micropython.viper
def update_rows(a: int) -> int:
 b = c = 0
 d = a
 j = int(16384) << 16
 o = 1664525
 n = 1013904223
 m = 1073741823
 i = 0
 p = ptr32(d)[1]
 while i < p:
  a = (ptr16(ptr32(d)[5] + (i << 1))[0] << 16 >> 16) - (ptr16(ptr32(d)[6] + (i << 1))[0] << 16 >> 16)
  if a << 16 >> 16 != a:
   a = -32768 if a < 0 else 32767
  if a and ptr8(ptr32(d)[7] + i)[0]:
   a = ptr32(ptr32(d)[11])[0] * a
   g = ptr32(d)[0] + ptr32(d)[2] * i
   h = ptr16(ptr32(d)[12])[1] << 16 >> 16
   b = ptr16(ptr32(d)[12])[0] << 16 >> 16
   k = (a >> 16) * b + ((65535 & a) * b >> 16) >> 6
   b = ptr16(ptr32(d)[13])[0] << 16 >> 16
   c = ptr32(ptr32(d)[3] + (i << 2))[0] + ((a >> 16) * b + ((65535 & a) * b >> 16) >> (ptr16(ptr32(d)[13])[1] << 16 >> 16))
   if j + c >> 31:
    c = int(-16384) << 16 if c < 0 else 1073741823
   e = ptr32(ptr32(d)[14])[0]
   b = 0
   l = ptr32(d)[8]
   while b < l:
    e = e * o + n & m
    f = ptr16((b << 1) + g)[0] << 16 >> 16
    a = (ptr16(ptr32(d)[9] + (b << 1))[0] << 16 >> 16) * k + (e >> 30 - h) >> h
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    a = f + a
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16((b << 1) + g)[0] = a
    c = c - ((a - f) * (ptr16(ptr32(d)[10] + (b << 1))[0] << 16 >> 16) >> ptr32(d)[4])
    if j + c >> 31:
     c = int(-16384) << 16 if c < 0 else 1073741823
    b = 1 + b
   ptr32(ptr32(d)[3] + (i << 2))[0] = c
   ptr32(ptr32(d)[14])[0] = e
  i = i + 1
 return 0
