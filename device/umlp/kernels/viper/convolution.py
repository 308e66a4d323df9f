# Generated from kernels/source/convolution.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def convolve(a: int) -> int:
 b = c = 0
 d = a
 c = ptr32(d)[0]
 a = ptr32(d)[11]
 ptr32(d + 52)[0] = ptr32(d)[1]
 if ptr32(d)[12]:
  e = ptr32(d)[12]
  b = ptr32(d)[0]
  g = ptr32(b)[0] * ptr32(b)[5] * ptr32(b)[10]
  b = ptr32(e)[0]
  f = ptr32(e)[4]
  while 1:
   if 3 & b:
    e = 0
    b = 0
   else:
    e = ptr32(b)[0]
    h = 0
    if e == ptr32(f)[2] or e == ptr32(f)[3]:
     e = 66
    elif e == ptr32(f)[6]:
     e = 2
    elif e == ptr32(f)[7]:
     e = 2 if ptr32(b)[1] == g else 0
     b = 8 + b
     break
    elif e == ptr32(f)[4] or e == ptr32(f)[5]:
     e = ptr32(b)[1] & 127
     h = e | 32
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
      e = 66 if e == 1 else 0
      h = 1
     h = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(f)[5] else 0) * h
    else:
     e = 0
     b = 0
     break
    if ptr32(b)[2] != g:
     e = 0
    b = ptr32(b)[3] + h
   break
  if e == 66:
   ptr32(d + 52)[0] = b
 ptr32(a)[0] = d
 b = ptr32(d)[4] + 3 & -4
 ptr32(4 + a)[0] = b
 ptr32(8 + a)[0] = ptr32(d)[3] + ptr32(c)[1] * ptr32(d)[6] * b
 ptr32(12 + a)[0] = ptr32(d)[11] + 72
 ptr32(16 + a)[0] = ptr32(a)[3] + (b << 2)
 i = 0
 j = ptr32(c)[9]
 while i < j:
  ptr32(28 + a)[0] = ptr32(d)[2] + ptr32(c)[11] * i
  g = 0
  while g < ptr32(c)[4]:
   e = ptr32(d)[8]
   b = ptr32(c)[4] - g
   if b < e:
    e = b
   ptr32(20 + a)[0] = ptr32(a)[4] + ((e - 1) * ptr32(c)[2] + ptr32(c)[1] + 1) * 12
   b = ptr32(d)[0]
   h = ptr32(b)[2] * g - ptr32(b)[3]
   ptr32(d + 60)[0] = h
   f = ptr32(b)[7] * i - ptr32(b)[8]
   ptr32(d + 56)[0] = f
   ptr32(d + 68)[0] = ptr32(b)[5] * ptr32(b)[10]
   ptr32(d + 64)[0] = ptr32(d)[13] + (ptr32(b)[5] * h + f) * ptr32(b)[10]
   ptr32(d + 72)[0] = ptr32(b)[0] if f >= 0 and ptr32(b)[5] - ptr32(b)[6] >= f else 0
   _0_list_strip(a >> 2)
   ptr32(24 + a)[0] = ptr32(a)[4]
   b = e
   while 0 < b:
    _1_one_window(a >> 2)
    ptr32(24 + a)[0] = ptr32(a)[6] + ptr32(c)[2] * 12
    ptr32(28 + a)[0] = ptr32(a)[7] + ptr32(c)[9] * ptr32(c)[11]
    b = b - 1
   g = g + e
  i = i + 1
 return 0

@micropython.viper
def _0_list_strip(a: int) -> int:
 b = c = 0
 k = a << 2
 h = ptr32(k)[0]
 f = ptr32(k)[1]
 a = ptr32(k)[5]
 l = (ptr32(h)[6] - ptr32(h)[5]) * f
 i = ptr32(k)[4]
 b = 0
 e = 0
 while 1:
  ptr32(i)[0] = a - ptr32(k)[5]
  ptr32(i + 4)[0] = b
  ptr32(i + 8)[0] = e
  i = i + 12
  if i == ptr32(k)[5]:
   break
  g = ptr32(h)[18]
  j = ptr32(h)[17]
  c = ptr32(h)[15]
  d = ptr32(h)[16]
  ptr32(h + 60)[0] = 1 + c
  ptr32(h + 64)[0] = d + j
  if uint(c) < uint(g):
   pass
  else:
   _2_pad_line(h >> 2)
   d = ptr32(h)[10]
  j = ptr32(h)[5] + d
  g = j - 3
  while uint(d) < uint(g):
   c = ptr8(d)[0]
   if c:
    ptr32(a)[0] = c
    a = 4 + a
    ptr32(a)[0] = b
    a = 4 + a
    e = e + c
    b = 0
   b = f + b
   c = ptr8(d)[1]
   if c:
    ptr32(a)[0] = c
    a = 4 + a
    ptr32(a)[0] = b
    a = 4 + a
    e = e + c
    b = 0
   b = f + b
   c = ptr8(d)[2]
   if c:
    ptr32(a)[0] = c
    a = 4 + a
    ptr32(a)[0] = b
    a = 4 + a
    e = e + c
    b = 0
   b = f + b
   c = ptr8(d)[3]
   if c:
    ptr32(a)[0] = c
    a = 4 + a
    ptr32(a)[0] = b
    a = 4 + a
    e = e + c
    b = 0
   b = f + b
   d = d + 4
  g = j
  while uint(d) < uint(g):
   c = ptr8(d)[0]
   if c:
    ptr32(a)[0] = c
    a = 4 + a
    ptr32(a)[0] = b
    a = 4 + a
    e = e + c
    b = 0
   b = f + b
   d = d + 1
  b = l + b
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
  ptr32(ptr32(a)[9])[0] = 268435456
  ptr32(52 + a)[0] = 0
  if (ptr32(a)[9] - ptr32(a)[8]) * 48 < ptr32(a)[10] << 3:
   while ptr32(a)[1] >= ptr32(a)[13] + 8:
    _3_large_most(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 8
   while ptr32(a)[1] >= ptr32(a)[13] + 4:
    _4_large_4(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 4
  else:
   while ptr32(a)[1] >= ptr32(a)[13] + 16:
    _5_small_16(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 16
   while ptr32(a)[1] >= ptr32(a)[13] + 8:
    _6_small_8(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 8
   while ptr32(a)[1] >= ptr32(a)[13] + 4:
    _7_small_4(a >> 2)
    ptr32(52 + a)[0] = ptr32(a)[13] + 4
  ptr32(ptr32(a)[9])[0] = b
  ptr32(48 + a)[0] = ptr32(a)[3]
 _8_finish(a >> 2)
 return 0

@micropython.viper
def _2_pad_line(a: int) -> int:
 b = c = 0
 d = a << 2
 f = ptr32(d)[0]
 e = ptr32(d)[10]
 c = ptr32(d)[7] * 16843009
 a = e
 b = ptr32(d)[5] + e
 while a < b:
  ptr32(a)[0] = c
  a = 4 + a
 if uint(ptr32(d)[15] - 1) < uint(ptr32(f)[0]):
  c = ptr32(d)[16] - ptr32(d)[17]
  b = ptr32(f)[5] - ptr32(d)[14]
  a = ptr32(f)[6]
  if a < b:
   b = a
  a = 0 - ptr32(d)[14]
  if a < 0:
   a = 0
  a = ptr32(f)[10] * a
  b = ptr32(f)[10] * b
  while a < b:
   ptr8(e + a)[0] = ptr8(c + a)[0]
   a = 1 + a
 return 0

@micropython.viper
def _3_large_most(a: int) -> int:
 b = c = 0
 m = a << 2
 a = ptr32(m)[13]
 b = ptr32(m)[3] + (a << 2)
 ptr32(m + 68)[0] = ptr32(m)[2] + (a << 2)
 ptr32(m + 64)[0] = b
 c = ptr32(m)[8]
 b = ptr32(c)[0]
 c = 4 + c
 f = ptr32(m)[11] + a
 while 1:
  h = 0
  e = 0
  l = 0
  k = 0
  g = 0
  d = 0
  j = 0
  i = 0
  while 1:
   a = ptr32(c)[0]
   c = 4 + c
   f = f + a
   a = ptr32(f)[0]
   h = a * b + h
   a = int(uint(a) >> 8)
   e = a * b + e
   a = int(uint(a) >> 8)
   l = a * b + l
   k = int(uint(a) >> 8) * b + k
   a = ptr32(f)[1]
   g = a * b + g
   a = int(uint(a) >> 8)
   d = a * b + d
   a = int(uint(a) >> 8)
   j = a * b + j
   i = int(uint(a) >> 8) * b + i
   b = ptr32(c)[0]
   c = 4 + c
   if b >= 256:
    break
  ptr32(m + 56)[0] = c
  ptr32(m + 60)[0] = f
  b = ptr32(m)[17]
  a = ptr32(m)[16]
  ptr32(a)[0] = ptr32(b)[0] + (h - (e << 8))
  ptr32(4 + a)[0] = ptr32(b)[1] + (e - (l << 8))
  ptr32(8 + a)[0] = ptr32(b)[2] + (l - (k << 8))
  ptr32(12 + a)[0] = ptr32(b)[3] + k
  ptr32(16 + a)[0] = ptr32(b)[4] + (g - (d << 8))
  ptr32(20 + a)[0] = ptr32(b)[5] + (d - (j << 8))
  ptr32(24 + a)[0] = ptr32(b)[6] + (j - (i << 8))
  ptr32(28 + a)[0] = ptr32(b)[7] + i
  c = ptr32(m)[14]
  b = ptr32(c - 4)[0]
  if b >> 8:
   break
  f = ptr32(m)[15]
  ptr32(m + 68)[0] = a
 return 0

@micropython.viper
def _4_large_4(a: int) -> int:
 b = c = 0
 i = a << 2
 a = ptr32(i)[13]
 b = ptr32(i)[3] + (a << 2)
 ptr32(i + 68)[0] = ptr32(i)[2] + (a << 2)
 ptr32(i + 64)[0] = b
 b = ptr32(i)[8]
 c = ptr32(b)[0]
 b = 4 + b
 f = ptr32(i)[11] + a
 while 1:
  e = 0
  d = 0
  h = 0
  g = 0
  while 1:
   a = ptr32(b)[0]
   b = 4 + b
   f = f + a
   a = ptr32(f)[0]
   e = a * c + e
   a = int(uint(a) >> 8)
   d = a * c + d
   a = int(uint(a) >> 8)
   h = a * c + h
   g = int(uint(a) >> 8) * c + g
   c = ptr32(b)[0]
   b = 4 + b
   if c >= 256:
    break
  ptr32(i + 56)[0] = b
  ptr32(i + 60)[0] = f
  b = ptr32(i)[17]
  a = ptr32(i)[16]
  ptr32(a)[0] = ptr32(b)[0] + (e - (d << 8))
  ptr32(4 + a)[0] = ptr32(b)[1] + (d - (h << 8))
  ptr32(8 + a)[0] = ptr32(b)[2] + (h - (g << 8))
  ptr32(12 + a)[0] = ptr32(b)[3] + g
  b = ptr32(i)[14]
  c = ptr32(b - 4)[0]
  if c >> 8:
   break
  f = ptr32(i)[15]
  ptr32(i + 68)[0] = a
 return 0

@micropython.viper
def _5_small_16(a: int) -> int:
 b = c = 0
 w = a << 2
 f = 16711935
 d = ptr32(w)[13]
 b = ptr32(w)[3] + (d << 2)
 ptr32(w + 68)[0] = ptr32(w)[2] + (d << 2)
 ptr32(w + 64)[0] = b
 c = ptr32(w)[8]
 b = ptr32(c)[0]
 c = 4 + c
 d = ptr32(w)[11] + d
 while 1:
  j = 0
  n = 0
  v = 0
  u = 0
  i = 0
  m = 0
  t = 0
  s = 0
  h = 0
  l = 0
  r = 0
  q = 0
  g = 0
  k = 0
  p = 0
  o = 0
  e = 257 - b
  while 1:
   a = ptr32(c)[0]
   c = 4 + c
   d = d + a
   a = ptr32(d)[0]
   j = (f & a) * b + j
   n = int(uint(a) >> 8) * b + n
   a = ptr32(d)[1]
   i = (f & a) * b + i
   m = int(uint(a) >> 8) * b + m
   a = ptr32(d)[2]
   h = (f & a) * b + h
   l = int(uint(a) >> 8) * b + l
   a = ptr32(d)[3]
   g = (f & a) * b + g
   k = int(uint(a) >> 8) * b + k
   b = ptr32(c)[0]
   c = 4 + c
   e = e - b
   if e < 0:
    break
  ptr32(w + 56)[0] = c
  ptr32(w + 60)[0] = d
  b = ptr32(w)[17]
  e = ptr32(w)[16]
  c = n - (int(uint(j) >> 16) << 8)
  ptr32(e)[0] = ptr32(b)[0] + (j & 65535)
  ptr32(e + 4)[0] = ptr32(b)[1] + (65535 & c)
  ptr32(e + 8)[0] = ptr32(b)[2] + int(uint(j) >> 16)
  ptr32(e + 12)[0] = ptr32(b)[3] + int(uint(c) >> 16)
  c = m - (int(uint(i) >> 16) << 8)
  ptr32(e + 16)[0] = ptr32(b)[4] + (i & 65535)
  ptr32(e + 20)[0] = ptr32(b)[5] + (65535 & c)
  ptr32(e + 24)[0] = ptr32(b)[6] + int(uint(i) >> 16)
  ptr32(e + 28)[0] = ptr32(b)[7] + int(uint(c) >> 16)
  c = l - (int(uint(h) >> 16) << 8)
  ptr32(e + 32)[0] = ptr32(b)[8] + (h & 65535)
  ptr32(e + 36)[0] = ptr32(b)[9] + (65535 & c)
  ptr32(e + 40)[0] = ptr32(b)[10] + int(uint(h) >> 16)
  ptr32(e + 44)[0] = ptr32(b)[11] + int(uint(c) >> 16)
  c = k - (int(uint(g) >> 16) << 8)
  ptr32(e + 48)[0] = ptr32(b)[12] + (g & 65535)
  ptr32(e + 52)[0] = ptr32(b)[13] + (65535 & c)
  ptr32(e + 56)[0] = ptr32(b)[14] + int(uint(g) >> 16)
  ptr32(e + 60)[0] = ptr32(b)[15] + int(uint(c) >> 16)
  c = ptr32(w)[14]
  b = ptr32(c - 4)[0]
  if b >> 8:
   break
  d = ptr32(w)[15]
  ptr32(w + 68)[0] = e
 return 0

@micropython.viper
def _6_small_8(a: int) -> int:
 b = c = 0
 o = a << 2
 n = 16711935
 e = ptr32(o)[13]
 b = ptr32(o)[3] + (e << 2)
 ptr32(o + 68)[0] = ptr32(o)[2] + (e << 2)
 ptr32(o + 64)[0] = b
 c = ptr32(o)[8]
 b = ptr32(c)[0]
 c = 4 + c
 e = ptr32(o)[11] + e
 while 1:
  g = 0
  i = 0
  m = 0
  l = 0
  f = 0
  h = 0
  k = 0
  j = 0
  d = 257 - b
  while 1:
   a = ptr32(c)[0]
   c = 4 + c
   e = e + a
   a = ptr32(e)[0]
   g = (n & a) * b + g
   i = int(uint(a) >> 8) * b + i
   a = ptr32(e)[1]
   f = (n & a) * b + f
   h = int(uint(a) >> 8) * b + h
   b = ptr32(c)[0]
   c = 4 + c
   d = d - b
   if d < 0:
    break
  ptr32(o + 56)[0] = c
  ptr32(o + 60)[0] = e
  b = ptr32(o)[17]
  d = ptr32(o)[16]
  c = i - (int(uint(g) >> 16) << 8)
  ptr32(d)[0] = ptr32(b)[0] + (g & 65535)
  ptr32(d + 4)[0] = ptr32(b)[1] + (65535 & c)
  ptr32(d + 8)[0] = ptr32(b)[2] + int(uint(g) >> 16)
  ptr32(d + 12)[0] = ptr32(b)[3] + int(uint(c) >> 16)
  c = h - (int(uint(f) >> 16) << 8)
  ptr32(d + 16)[0] = ptr32(b)[4] + (f & 65535)
  ptr32(d + 20)[0] = ptr32(b)[5] + (65535 & c)
  ptr32(d + 24)[0] = ptr32(b)[6] + int(uint(f) >> 16)
  ptr32(d + 28)[0] = ptr32(b)[7] + int(uint(c) >> 16)
  c = ptr32(o)[14]
  b = ptr32(c - 4)[0]
  if b >> 8:
   break
  e = ptr32(o)[15]
  ptr32(o + 68)[0] = d
 return 0

@micropython.viper
def _7_small_4(a: int) -> int:
 b = c = 0
 k = a << 2
 j = 16711935
 e = ptr32(k)[13]
 a = ptr32(k)[3] + (e << 2)
 ptr32(k + 68)[0] = ptr32(k)[2] + (e << 2)
 ptr32(k + 64)[0] = a
 a = ptr32(k)[8]
 c = ptr32(a)[0]
 a = 4 + a
 e = ptr32(k)[11] + e
 while 1:
  f = 0
  g = 0
  i = 0
  h = 0
  d = 257 - c
  while 1:
   b = ptr32(a)[0]
   a = 4 + a
   e = e + b
   b = ptr32(e)[0]
   f = (j & b) * c + f
   g = int(uint(b) >> 8) * c + g
   c = ptr32(a)[0]
   a = 4 + a
   d = d - c
   if d < 0:
    break
  ptr32(k + 56)[0] = a
  ptr32(k + 60)[0] = e
  a = ptr32(k)[17]
  d = ptr32(k)[16]
  c = g - (int(uint(f) >> 16) << 8)
  ptr32(d)[0] = ptr32(a)[0] + (f & 65535)
  ptr32(d + 4)[0] = ptr32(a)[1] + (65535 & c)
  ptr32(d + 8)[0] = ptr32(a)[2] + int(uint(f) >> 16)
  ptr32(d + 12)[0] = ptr32(a)[3] + int(uint(c) >> 16)
  a = ptr32(k)[14]
  c = ptr32(a - 4)[0]
  if c >> 8:
   break
  e = ptr32(k)[15]
  ptr32(k + 68)[0] = d
 return 0

@micropython.viper
def _8_finish(a: int) -> int:
 b = c = 0
 a = a << 2
 e = ptr32(a)[12]
 d = ptr32(a)[2] + (ptr32(a)[1] << 2)
 f = ptr32(a)[10] << 7
 c = ptr32(a)[7]
 i = ptr32(a)[7] + ptr32(ptr32(a)[0])[4]
 h = i - 3
 while uint(c) < uint(h):
  a = ptr32(e)[0] - f
  b = 0
  if a >= 0:
   g = ptr32(d)[0]
   b = ptr32(d)[1]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(c)[0] = b
  a = ptr32(e)[1] - f
  b = 0
  if a >= 0:
   g = ptr32(d)[2]
   b = ptr32(d)[3]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(1 + c)[0] = b
  a = ptr32(e)[2] - f
  b = 0
  if a >= 0:
   g = ptr32(d)[4]
   b = ptr32(d)[5]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(2 + c)[0] = b
  a = ptr32(e)[3] - f
  b = 0
  if a >= 0:
   g = ptr32(d)[6]
   b = ptr32(d)[7]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(3 + c)[0] = b
  c = 4 + c
  e = e + 16
  d = d + 32
 h = i
 while uint(c) < uint(h):
  a = ptr32(e)[0] - f
  b = 0
  if a >= 0:
   g = ptr32(d)[0]
   b = ptr32(d)[1]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(c)[0] = b
  c = 1 + c
  e = e + 4
  d = d + 8
 return 0
