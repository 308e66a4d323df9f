# Generated from kernels/source/convolution.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def convolve(a: int) -> int:
 b = c = 0
 f = a
 b = ptr32(f)[0]
 a = ptr32(f)[10]
 ptr32(f + 48)[0] = ptr32(f)[1]
 if ptr32(f)[11]:
  d = ptr32(f)[11]
  c = ptr32(f)[0]
  g = ptr32(c)[0] * ptr32(c)[5] * ptr32(c)[10]
  c = ptr32(d)[0]
  e = ptr32(d)[4]
  while 1:
   if 3 & c:
    d = 0
    c = 0
   else:
    d = ptr32(c)[0]
    h = 0
    if d == ptr32(e)[2] or d == ptr32(e)[3]:
     d = 66
    elif d == ptr32(e)[6]:
     d = 2
    elif d == ptr32(e)[7]:
     d = 2 if ptr32(c)[1] == g else 0
     c = 8 + c
     break
    elif d == ptr32(e)[4] or d == ptr32(e)[5]:
     d = ptr32(c)[1] & 127
     h = d | 32
     if h == 102:
      h = 4
     elif h == 104:
      h = 2
     elif h == 98:
      h = 1
     elif h == 105 or h == 108:
      h = 4
     elif h == 100:
      h = 8
     else:
      d = 66 if d == 1 else 0
      h = 1
     h = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(e)[5] else 0) * h
    else:
     d = 0
     c = 0
     break
    if ptr32(c)[2] != g:
     d = 0
    c = ptr32(c)[3] + h
   break
  if d == 66:
   ptr32(f + 48)[0] = c
 ptr32(a)[0] = f
 c = ptr32(f)[4] + 3 & -4
 ptr32(4 + a)[0] = c
 ptr32(8 + a)[0] = ptr32(f)[3] + ptr32(b)[1] * ptr32(f)[6] * c
 ptr32(12 + a)[0] = ptr32(f)[10] + 56
 ptr32(16 + a)[0] = ptr32(a)[3] + (c << 2)
 g = 0
 h = ptr32(b)[9]
 while g < h:
  ptr32(f + 56)[0] = ptr32(b)[7] * g - ptr32(b)[8]
  ptr32(28 + a)[0] = ptr32(f)[2] + ptr32(b)[11] * g
  e = 0
  while e < ptr32(b)[4]:
   d = ptr32(f)[8]
   c = ptr32(b)[4] - e
   if c < d:
    d = c
   ptr32(20 + a)[0] = ptr32(a)[4] + ((d - 1) * ptr32(b)[2] + ptr32(b)[1] + 1) * 12
   ptr32(f + 52)[0] = ptr32(b)[2] * e - ptr32(b)[3]
   _0_list_strip(a >> 2)
   ptr32(24 + a)[0] = ptr32(a)[4]
   c = d
   while 0 < c:
    _1_one_window(a >> 2)
    ptr32(24 + a)[0] = ptr32(a)[6] + ptr32(b)[2] * 12
    ptr32(28 + a)[0] = ptr32(a)[7] + ptr32(b)[9] * ptr32(b)[11]
    c = c - 1
   e = e + d
  g = g + 1
 return 0

@micropython.viper
def _0_list_strip(a: int) -> int:
 b = c = 0
 k = a << 2
 h = ptr32(k)[0]
 e = ptr32(k)[1]
 d = ptr32(k)[5]
 i = ptr32(k)[4]
 b = 0
 f = 0
 while 1:
  ptr32(i)[0] = d - ptr32(k)[5]
  ptr32(i + 4)[0] = b
  ptr32(i + 8)[0] = f
  i = i + 12
  if i == ptr32(k)[5]:
   break
  a = ptr32(h)[0]
  ptr32(h + 60)[0] = ptr32(h)[12] + (ptr32(h)[13] * ptr32(a)[5] + ptr32(h)[14]) * ptr32(a)[10]
  if ptr32(h)[14] >= 0 and ptr32(a)[5] >= ptr32(h)[14] + ptr32(a)[6] and uint(ptr32(h)[13]) < uint(ptr32(a)[0]):
   c = ptr32(h)[15]
  else:
   _2_pad_line(h >> 2)
   c = ptr32(h)[9]
  j = ptr32(h)[5] + c
  g = j - 3
  while uint(c) < uint(g):
   a = ptr8(c)[0]
   if a:
    ptr32(d)[0] = a
    ptr32(d + 4)[0] = b
    d = d + 8
    f = f + a
    b = 0
   b = e + b
   a = ptr8(c)[1]
   if a:
    ptr32(d)[0] = a
    ptr32(d + 4)[0] = b
    d = d + 8
    f = f + a
    b = 0
   b = e + b
   a = ptr8(c)[2]
   if a:
    ptr32(d)[0] = a
    ptr32(d + 4)[0] = b
    d = d + 8
    f = f + a
    b = 0
   b = e + b
   a = ptr8(c)[3]
   if a:
    ptr32(d)[0] = a
    ptr32(d + 4)[0] = b
    d = d + 8
    f = f + a
    b = 0
   b = e + b
   c = 4 + c
  g = j
  while uint(c) < uint(g):
   a = ptr8(c)[0]
   if a:
    ptr32(d)[0] = a
    ptr32(d + 4)[0] = b
    d = d + 8
    f = f + a
    b = 0
   b = e + b
   c = 1 + c
  b = (ptr32(h)[6] - ptr32(h)[5]) * e + b
  ptr32(h + 52)[0] = ptr32(h)[13] + 1
 return 0

@micropython.viper
def _1_one_window(a: int) -> int:
 b = c = 0
 a = a << 2
 b = ptr32(a)[6]
 c = ptr32(a)[6] + ptr32(ptr32(ptr32(a)[0])[0])[1] * 12
 ptr32(40 + a)[0] = ptr32(c)[2] - ptr32(b)[2]
 ptr32(48 + a)[0] = ptr32(a)[2]
 if ptr32(a)[10]:
  c = ptr32(a)[5] + ptr32(c)[0]
  ptr32(32 + a)[0] = ptr32(a)[5] + ptr32(b)[0]
  ptr32(36 + a)[0] = c
  ptr32(44 + a)[0] = ptr32(ptr32(a)[0])[3] - ptr32(b)[1]
  b = ptr32(ptr32(a)[9])[0]
  ptr32(ptr32(a)[9])[0] = 512
  ptr32(52 + a)[0] = 0
  if (ptr32(a)[9] - ptr32(a)[8]) * 96 < ptr32(a)[10] << 3:
   while ptr32(a)[1] >= ptr32(a)[13] + 8:
    _3_plain_8(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 8
   while ptr32(a)[1] >= ptr32(a)[13] + 4:
    _4_plain_4(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 4
  else:
   while ptr32(a)[1] >= ptr32(a)[13] + 16:
    _5_lanes_16(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 16
   while ptr32(a)[1] >= ptr32(a)[13] + 8:
    _6_lanes_8(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 8
   while ptr32(a)[1] >= ptr32(a)[13] + 4:
    _7_lanes_4(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 4
  ptr32(ptr32(a)[9])[0] = b
  ptr32(48 + a)[0] = ptr32(a)[3]
 _8_finish(a >> 2)
 return 0

@micropython.viper
def _2_pad_line(a: int) -> int:
 b = c = 0
 e = a << 2
 f = ptr32(e)[0]
 d = ptr32(e)[9]
 c = ptr32(e)[7]
 a = d
 b = ptr32(e)[5] + d
 while a < b:
  ptr8(a)[0] = c
  a = 1 + a
 if uint(ptr32(e)[13]) < uint(ptr32(f)[0]):
  c = ptr32(e)[15]
  b = ptr32(f)[5] - ptr32(e)[14]
  a = ptr32(f)[6]
  if a < b:
   b = a
  a = 0 - ptr32(e)[14]
  if a < 0:
   a = 0
  a = ptr32(f)[10] * a
  b = ptr32(f)[10] * b
  while a < b:
   ptr8(d + a)[0] = ptr8(c + a)[0]
   a = 1 + a
 return 0

@micropython.viper
def _3_plain_8(a: int) -> int:
 b = c = 0
 n = a << 2
 c = ptr32(n)[8]
 b = ptr32(n)[11] + ptr32(n)[13]
 m = ptr32(n)[9]
 a = ptr32(n)[2] + (ptr32(n)[13] << 2)
 l = ptr32(a)[0]
 k = ptr32(a)[1]
 j = ptr32(a)[2]
 i = ptr32(a)[3]
 a = 16 + a
 h = ptr32(a)[0]
 g = ptr32(a)[1]
 f = ptr32(a)[2]
 e = ptr32(a)[3]
 while 1:
  a = ptr32(c)[0]
  b = ptr32(c)[1] + b
  c = 8 + c
  l = ptr8(b)[0] * a + l
  k = ptr8(b)[1] * a + k
  j = ptr8(b)[2] * a + j
  i = ptr8(b)[3] * a + i
  d = 4 + b
  h = ptr8(d)[0] * a + h
  g = ptr8(d)[1] * a + g
  f = ptr8(d)[2] * a + f
  e = ptr8(d)[3] * a + e
  if c == m:
   break
 a = ptr32(n)[3] + (ptr32(n)[13] << 2)
 ptr32(a)[0] = l
 ptr32(4 + a)[0] = k
 ptr32(8 + a)[0] = j
 ptr32(12 + a)[0] = i
 a = 16 + a
 ptr32(a)[0] = h
 ptr32(4 + a)[0] = g
 ptr32(8 + a)[0] = f
 ptr32(12 + a)[0] = e
 return 0

@micropython.viper
def _4_plain_4(a: int) -> int:
 b = c = 0
 i = a << 2
 c = ptr32(i)[8]
 a = ptr32(i)[11] + ptr32(i)[13]
 h = ptr32(i)[9]
 b = ptr32(i)[2] + (ptr32(i)[13] << 2)
 g = ptr32(b)[0]
 f = ptr32(b)[1]
 e = ptr32(b)[2]
 d = ptr32(b)[3]
 while 1:
  b = ptr32(c)[0]
  a = ptr32(c)[1] + a
  c = 8 + c
  g = ptr8(a)[0] * b + g
  f = ptr8(a)[1] * b + f
  e = ptr8(a)[2] * b + e
  d = ptr8(a)[3] * b + d
  if c == h:
   break
 a = ptr32(i)[3] + (ptr32(i)[13] << 2)
 ptr32(a)[0] = g
 ptr32(4 + a)[0] = f
 ptr32(8 + a)[0] = e
 ptr32(12 + a)[0] = d
 return 0

@micropython.viper
def _5_lanes_16(a: int) -> int:
 b = c = 0
 b = a << 2
 f = 16711935
 e = ptr32(b)[8]
 c = ptr32(b)[11] + ptr32(b)[13]
 o = ptr32(b)[2] + (ptr32(b)[13] << 2)
 p = ptr32(b)[3] + (ptr32(b)[13] << 2)
 b = ptr32(e)[0]
 while b != 512:
  j = 0
  n = 0
  i = 0
  m = 0
  h = 0
  l = 0
  g = 0
  k = 0
  d = 257 - b
  while 1:
   c = ptr32(e)[1] + c
   a = ptr32(c)[0]
   j = (f & a) * b + j
   n = int(uint(a) >> 8) * b + n
   a = ptr32(c)[1]
   i = (f & a) * b + i
   m = int(uint(a) >> 8) * b + m
   a = ptr32(c)[2]
   h = (f & a) * b + h
   l = int(uint(a) >> 8) * b + l
   a = ptr32(c)[3]
   g = (f & a) * b + g
   k = int(uint(a) >> 8) * b + k
   e = e + 8
   b = ptr32(e)[0]
   d = d - b
   if d < 0:
    break
  d = n - (int(uint(j) >> 16) << 8)
  ptr32(p + 8)[0] = ptr32(o)[2] + int(uint(j) >> 16)
  ptr32(p)[0] = ptr32(o)[0] + (j & 65535)
  ptr32(p + 12)[0] = ptr32(o)[3] + int(uint(d) >> 16)
  ptr32(p + 4)[0] = ptr32(o)[1] + (d & 65535)
  d = m - (int(uint(i) >> 16) << 8)
  ptr32(p + 24)[0] = ptr32(o)[6] + int(uint(i) >> 16)
  ptr32(p + 16)[0] = ptr32(o)[4] + (i & 65535)
  ptr32(p + 28)[0] = ptr32(o)[7] + int(uint(d) >> 16)
  ptr32(p + 20)[0] = ptr32(o)[5] + (d & 65535)
  d = l - (int(uint(h) >> 16) << 8)
  ptr32(p + 40)[0] = ptr32(o)[10] + int(uint(h) >> 16)
  ptr32(p + 32)[0] = ptr32(o)[8] + (h & 65535)
  ptr32(p + 44)[0] = ptr32(o)[11] + int(uint(d) >> 16)
  ptr32(p + 36)[0] = ptr32(o)[9] + (d & 65535)
  d = k - (int(uint(g) >> 16) << 8)
  ptr32(p + 56)[0] = ptr32(o)[14] + int(uint(g) >> 16)
  ptr32(p + 48)[0] = ptr32(o)[12] + (g & 65535)
  ptr32(p + 60)[0] = ptr32(o)[15] + int(uint(d) >> 16)
  ptr32(p + 52)[0] = ptr32(o)[13] + (d & 65535)
  o = p
 return 0

@micropython.viper
def _6_lanes_8(a: int) -> int:
 b = c = 0
 a = a << 2
 j = 16711935
 c = ptr32(a)[8]
 d = ptr32(a)[11] + ptr32(a)[13]
 k = ptr32(a)[2] + (ptr32(a)[13] << 2)
 l = ptr32(a)[3] + (ptr32(a)[13] << 2)
 a = ptr32(c)[0]
 while a != 512:
  g = 0
  i = 0
  f = 0
  h = 0
  e = 257 - a
  while 1:
   d = ptr32(c)[1] + d
   b = ptr32(d)[0]
   g = (j & b) * a + g
   i = int(uint(b) >> 8) * a + i
   b = ptr32(d)[1]
   f = (j & b) * a + f
   h = int(uint(b) >> 8) * a + h
   c = 8 + c
   a = ptr32(c)[0]
   e = e - a
   if e < 0:
    break
  e = i - (int(uint(g) >> 16) << 8)
  ptr32(l + 8)[0] = ptr32(k)[2] + int(uint(g) >> 16)
  ptr32(l)[0] = ptr32(k)[0] + (g & 65535)
  ptr32(l + 12)[0] = ptr32(k)[3] + int(uint(e) >> 16)
  ptr32(l + 4)[0] = ptr32(k)[1] + (e & 65535)
  e = h - (int(uint(f) >> 16) << 8)
  ptr32(l + 24)[0] = ptr32(k)[6] + int(uint(f) >> 16)
  ptr32(l + 16)[0] = ptr32(k)[4] + (f & 65535)
  ptr32(l + 28)[0] = ptr32(k)[7] + int(uint(e) >> 16)
  ptr32(l + 20)[0] = ptr32(k)[5] + (e & 65535)
  k = l
 return 0

@micropython.viper
def _7_lanes_4(a: int) -> int:
 b = c = 0
 a = a << 2
 h = 16711935
 b = ptr32(a)[8]
 d = ptr32(a)[11] + ptr32(a)[13]
 i = ptr32(a)[2] + (ptr32(a)[13] << 2)
 j = ptr32(a)[3] + (ptr32(a)[13] << 2)
 a = ptr32(b)[0]
 while a != 512:
  f = 0
  g = 0
  c = 257 - a
  while 1:
   d = ptr32(b)[1] + d
   e = ptr32(d)[0]
   f = (e & h) * a + f
   g = int(uint(e) >> 8) * a + g
   b = 8 + b
   a = ptr32(b)[0]
   c = c - a
   if c < 0:
    break
  c = g - (int(uint(f) >> 16) << 8)
  ptr32(j + 8)[0] = ptr32(i)[2] + int(uint(f) >> 16)
  ptr32(j)[0] = ptr32(i)[0] + (f & 65535)
  ptr32(j + 12)[0] = ptr32(i)[3] + int(uint(c) >> 16)
  ptr32(j + 4)[0] = ptr32(i)[1] + (65535 & c)
  i = j
 return 0

@micropython.viper
def _8_finish(a: int) -> int:
 b = c = 0
 a = a << 2
 d = ptr32(a)[12]
 b = ptr32(a)[2] + (ptr32(a)[1] << 2)
 f = ptr32(a)[10] << 7
 c = ptr32(a)[7]
 h = ptr32(a)[7] + ptr32(ptr32(a)[0])[4]
 g = h - 3
 while uint(c) < uint(g):
  a = ptr32(d)[0] - f
  e = ptr32(b)[0]
  if uint(a) < uint(ptr32(b)[1]):
   a = e * a >> 24
  else:
   a = (-1 ^ a) >> 31
  ptr8(c)[0] = a
  a = ptr32(d)[1] - f
  e = ptr32(b)[2]
  if uint(a) < uint(ptr32(b)[3]):
   a = e * a >> 24
  else:
   a = (-1 ^ a) >> 31
  ptr8(1 + c)[0] = a
  a = ptr32(d)[2] - f
  e = ptr32(b)[4]
  if uint(a) < uint(ptr32(b)[5]):
   a = e * a >> 24
  else:
   a = (-1 ^ a) >> 31
  ptr8(2 + c)[0] = a
  a = ptr32(d)[3] - f
  e = ptr32(b)[6]
  if uint(a) < uint(ptr32(b)[7]):
   a = e * a >> 24
  else:
   a = (-1 ^ a) >> 31
  ptr8(3 + c)[0] = a
  c = 4 + c
  d = d + 16
  b = 32 + b
 g = h
 while uint(c) < uint(g):
  a = ptr32(d)[0] - f
  e = ptr32(b)[0]
  if uint(a) < uint(ptr32(b)[1]):
   a = e * a >> 24
  else:
   a = (-1 ^ a) >> 31
  ptr8(c)[0] = a
  c = 1 + c
  d = d + 4
  b = 8 + b
 return 0
