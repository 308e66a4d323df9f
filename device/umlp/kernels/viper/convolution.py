# Generated from kernels/source/convolution.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def convolve(a: int) -> int:
 b = c = 0
 d = a
 c = ptr32(d)[0]
 a = ptr32(d)[11]
 ptr32(d + 60)[0] = ptr32(d)[1]
 if ptr32(d)[14]:
  e = ptr32(d)[14]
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
   ptr32(d + 60)[0] = b
 ptr32(a)[0] = d
 f = ptr32(d)[4] + 3 & -4
 ptr32(4 + a)[0] = f
 ptr32(12 + a)[0] = ptr32(d)[3] + ptr32(c)[1] * ptr32(d)[6] * f
 ptr32(16 + a)[0] = ptr32(a)[3] + (f << 2)
 ptr32(8 + a)[0] = 0
 if ptr32(d)[13]:
  h = ptr32(ptr32(d)[0])[1] * ptr32(d)[5]
  g = 0
  b = ptr32(d)[15]
  i = ptr32(d)[15] + 32
  while b < i:
   e = ptr8(b)[0] - ptr32(d)[7]
   if e < 0:
    e = 0 - e
   if 257 >= e * h:
    g = g + 1
   b = 1 + b
  b = 1 if 32 < g << 1 else 0
 else:
  b = 0
 if b:
  _0_centre(a >> 2)
 ptr32(20 + a)[0] = ptr32(d)[11] + 80
 b = ptr32(a)[3] - ptr32(a)[5]
 ptr32(28 + a)[0] = ptr32(a)[5] + (f << 2)
 ptr32(24 + a)[0] = b
 i = 0
 j = ptr32(c)[9]
 while i < j:
  ptr32(40 + a)[0] = ptr32(d)[2] + ptr32(c)[11] * i
  g = 0
  while g < ptr32(c)[4]:
   e = ptr32(d)[8]
   b = ptr32(c)[4] - g
   if b < e:
    e = b
   ptr32(32 + a)[0] = ptr32(a)[7] + ((e - 1) * ptr32(c)[2] + ptr32(c)[1] + 1) * 12
   b = ptr32(d)[0]
   h = ptr32(b)[2] * g - ptr32(b)[3]
   ptr32(d + 68)[0] = h
   f = ptr32(b)[7] * i - ptr32(b)[8]
   ptr32(d + 64)[0] = f
   ptr32(d + 76)[0] = ptr32(b)[5] * ptr32(b)[10]
   ptr32(d + 72)[0] = ptr32(d)[15] + (ptr32(b)[5] * h + f) * ptr32(b)[10]
   ptr32(d + 80)[0] = ptr32(b)[0] if f >= 0 and ptr32(b)[5] - ptr32(b)[6] >= f else 0
   _1_list_strip(a >> 2)
   ptr32(36 + a)[0] = ptr32(a)[7]
   b = e
   while 0 < b:
    _2_one_window(a >> 2)
    ptr32(36 + a)[0] = ptr32(a)[9] + ptr32(c)[2] * 12
    ptr32(40 + a)[0] = ptr32(a)[10] + ptr32(c)[9] * ptr32(c)[11]
    b = b - 1
   g = g + e
  i = i + 1
 return 0

@micropython.viper
def _0_centre(a: int) -> int:
 b = c = 0
 g = a << 2
 f = ptr32(g)[0]
 d = ptr32(g)[1]
 c = ptr32(g)[3]
 e = 0
 while e < d:
  a = ptr32(f)[3] + e
  b = 0
  while uint(a) < uint(c):
   b = ptr8(a)[0] + b - 128
   a = d + a
  ptr32(ptr32(f)[13] + (e << 2))[0] = ptr32((e << 2) + c)[0] + ptr32(f)[7] * b
  e = e + 1
 a = ptr32(f)[7]
 ptr32(g + 12)[0] = ptr32(f)[13]
 ptr32(g + 8)[0] = a
 return 0

@micropython.viper
def _1_list_strip(a: int) -> int:
 b = c = 0
 l = a << 2
 j = ptr32(l)[0]
 f = ptr32(l)[1]
 a = ptr32(l)[8]
 i = ptr32(l)[2]
 m = (ptr32(j)[6] - ptr32(j)[5]) * f
 k = ptr32(l)[7]
 c = 0
 e = 0
 while 1:
  ptr32(k)[0] = a - ptr32(l)[8]
  ptr32(k + 4)[0] = c
  ptr32(k + 8)[0] = e
  k = k + 12
  if k == ptr32(l)[8]:
   break
  g = ptr32(j)[20]
  h = ptr32(j)[19]
  b = ptr32(j)[17]
  d = ptr32(j)[18]
  ptr32(j + 68)[0] = 1 + b
  ptr32(j + 72)[0] = d + h
  if uint(b) < uint(g):
   pass
  else:
   _3_pad_line(j >> 2)
   d = ptr32(j)[10]
  g = ptr32(j)[5] + d
  h = d if i else g - 3
  while uint(d) < uint(h):
   b = ptr8(d)[0]
   if b:
    ptr32(a)[0] = b
    a = 4 + a
    ptr32(a)[0] = c
    a = 4 + a
    e = e + b
    c = 0
   c = f + c
   b = ptr8(d)[1]
   if b:
    ptr32(a)[0] = b
    a = 4 + a
    ptr32(a)[0] = c
    a = 4 + a
    e = e + b
    c = 0
   c = f + c
   b = ptr8(d)[2]
   if b:
    ptr32(a)[0] = b
    a = 4 + a
    ptr32(a)[0] = c
    a = 4 + a
    e = e + b
    c = 0
   c = f + c
   b = ptr8(d)[3]
   if b:
    ptr32(a)[0] = b
    a = 4 + a
    ptr32(a)[0] = c
    a = 4 + a
    e = e + b
    c = 0
   c = f + c
   d = d + 4
  while uint(d) < uint(g):
   b = ptr8(d)[0] - i
   if b:
    ptr32(a)[0] = b
    a = 4 + a
    ptr32(a)[0] = c
    a = 4 + a
    e = (b if 0 < b else 0 - b << 16) + e
    c = 0
   d = d + 1
   c = f + c
  c = m + c
 return 0

@micropython.viper
def _2_one_window(a: int) -> int:
 b = c = 0
 a = a << 2
 c = ptr32(a)[9]
 d = ptr32(a)[9] + ptr32(ptr32(ptr32(a)[0])[0])[1] * 12
 b = ptr32(d)[2] - ptr32(c)[2]
 e = ptr32(a)[3]
 ptr32(52 + a)[0] = b
 ptr32(56 + a)[0] = 0
 ptr32(76 + a)[0] = e
 if ptr32(a)[2]:
  ptr32(52 + a)[0] = 65535 & b
  ptr32(56 + a)[0] = int(uint(b) >> 16)
 if b:
  b = ptr32(a)[8] + ptr32(d)[0]
  ptr32(44 + a)[0] = ptr32(a)[8] + ptr32(c)[0]
  ptr32(48 + a)[0] = b
  ptr32(60 + a)[0] = ptr32(ptr32(a)[0])[3] - ptr32(c)[1]
  c = ptr32(ptr32(a)[12])[0]
  ptr32(ptr32(a)[12])[0] = 268435456
  ptr32(72 + a)[0] = ptr32(a)[5]
  if ptr32(a)[2]:
   b = 1 if 257 < ptr32(a)[13] + ptr32(a)[14] else 0
  else:
   b = 1 if (ptr32(a)[12] - ptr32(a)[11]) * 48 < ptr32(a)[13] << 3 else 0
  if b:
   while ptr32(a)[7] >= ptr32(a)[18] + 32:
    _4_large_most(a >> 2)
    b = ptr32(a)[18]
    ptr32(60 + a)[0] = ptr32(a)[15] + 8
    ptr32(72 + a)[0] = 32 + b
   while ptr32(a)[7] >= ptr32(a)[18] + 16:
    _5_large_4(a >> 2)
    b = ptr32(a)[18]
    ptr32(60 + a)[0] = ptr32(a)[15] + 4
    ptr32(72 + a)[0] = 16 + b
  else:
   while ptr32(a)[7] >= ptr32(a)[18] + 64:
    _6_small_16(a >> 2)
    b = ptr32(a)[18]
    ptr32(60 + a)[0] = ptr32(a)[15] + 16
    ptr32(72 + a)[0] = 64 + b
   while ptr32(a)[7] >= ptr32(a)[18] + 32:
    _7_small_8(a >> 2)
    b = ptr32(a)[18]
    ptr32(60 + a)[0] = ptr32(a)[15] + 8
    ptr32(72 + a)[0] = 32 + b
   while ptr32(a)[7] >= ptr32(a)[18] + 16:
    _8_small_4(a >> 2)
    b = ptr32(a)[18]
    ptr32(60 + a)[0] = ptr32(a)[15] + 4
    ptr32(72 + a)[0] = 16 + b
  ptr32(ptr32(a)[12])[0] = c
  ptr32(76 + a)[0] = ptr32(a)[5]
 _9_finish(a >> 2)
 return 0

@micropython.viper
def _3_pad_line(a: int) -> int:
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
 if uint(ptr32(d)[17] - 1) < uint(ptr32(f)[0]):
  c = ptr32(d)[18] - ptr32(d)[19]
  b = ptr32(f)[5] - ptr32(d)[16]
  a = ptr32(f)[6]
  if a < b:
   b = a
  a = 0 - ptr32(d)[16]
  if a < 0:
   a = 0
  a = ptr32(f)[10] * a
  b = ptr32(f)[10] * b
  while a < b:
   ptr8(e + a)[0] = ptr8(c + a)[0]
   a = 1 + a
 return 0

@micropython.viper
def _4_large_most(a: int) -> int:
 b = c = 0
 m = a << 2
 ptr32(m + 76)[0] = ptr32(m)[18] + ptr32(m)[6]
 a = ptr32(m)[11]
 b = ptr32(a)[0]
 a = 4 + a
 j = 4 + a
 f = ptr32(m)[15] + ptr32(a)[0]
 a = ptr32(m)[14]
 d = 0 - a
 c = 16777215 * a
 i = 65535 * a
 h = 255 * a
 while 1:
  g = d
  e = c
  l = i
  k = h
  while 1:
   a = ptr32(f)[0]
   d = a * b + d
   a = int(uint(a) >> 8)
   c = a * b + c
   a = int(uint(a) >> 8)
   i = a * b + i
   h = int(uint(a) >> 8) * b + h
   a = ptr32(f)[1]
   g = a * b + g
   a = int(uint(a) >> 8)
   e = a * b + e
   a = int(uint(a) >> 8)
   l = a * b + l
   k = int(uint(a) >> 8) * b + k
   a = j
   b = ptr32(a)[0]
   a = 4 + a
   j = 4 + a
   f = ptr32(a)[0] + f
   if b >= 256:
    break
  ptr32(m + 64)[0] = j
  ptr32(m + 68)[0] = f
  a = ptr32(m)[19]
  b = ptr32(m)[18]
  ptr32(b)[0] = ptr32(a)[0] + (d - (c << 8))
  ptr32(4 + b)[0] = ptr32(a)[1] + (c - (i << 8))
  ptr32(8 + b)[0] = ptr32(a)[2] + (i - (h << 8))
  ptr32(12 + b)[0] = ptr32(a)[3] + h
  a = 16 + a
  b = 16 + b
  ptr32(b)[0] = ptr32(a)[0] + (g - (e << 8))
  ptr32(4 + b)[0] = ptr32(a)[1] + (e - (l << 8))
  ptr32(8 + b)[0] = ptr32(a)[2] + (l - (k << 8))
  ptr32(12 + b)[0] = ptr32(a)[3] + k
  a = 16 + b
  j = ptr32(m)[16]
  b = ptr32(j - 8)[0]
  if b >> 8:
   break
  f = ptr32(m)[17]
  ptr32(m + 76)[0] = a - 32
  d = 0
  c = 0
  i = 0
  h = 0
 return 0

@micropython.viper
def _5_large_4(a: int) -> int:
 b = c = 0
 i = a << 2
 ptr32(i + 76)[0] = ptr32(i)[18] + ptr32(i)[6]
 a = ptr32(i)[11]
 b = ptr32(a)[0]
 a = 4 + a
 h = 4 + a
 e = ptr32(i)[15] + ptr32(a)[0]
 a = ptr32(i)[14]
 d = 0 - a
 c = 16777215 * a
 g = 65535 * a
 f = 255 * a
 while 1:
  while 1:
   a = ptr32(e)[0]
   d = a * b + d
   a = int(uint(a) >> 8)
   c = a * b + c
   a = int(uint(a) >> 8)
   g = a * b + g
   f = int(uint(a) >> 8) * b + f
   a = h
   b = ptr32(a)[0]
   a = 4 + a
   h = 4 + a
   e = ptr32(a)[0] + e
   if b >= 256:
    break
  ptr32(i + 64)[0] = h
  ptr32(i + 68)[0] = e
  b = ptr32(i)[19]
  a = ptr32(i)[18]
  ptr32(a)[0] = ptr32(b)[0] + (d - (c << 8))
  ptr32(4 + a)[0] = ptr32(b)[1] + (c - (g << 8))
  ptr32(8 + a)[0] = ptr32(b)[2] + (g - (f << 8))
  ptr32(12 + a)[0] = ptr32(b)[3] + f
  a = 16 + a
  h = ptr32(i)[16]
  b = ptr32(h - 8)[0]
  if b >> 8:
   break
  e = ptr32(i)[17]
  ptr32(i + 76)[0] = a - 16
  d = 0
  c = 0
  g = 0
  f = 0
 return 0

@micropython.viper
def _6_small_16(a: int) -> int:
 b = c = 0
 w = a << 2
 e = 16711935
 ptr32(w + 76)[0] = ptr32(w)[18] + ptr32(w)[6]
 c = ptr32(w)[11]
 b = ptr32(c)[0]
 c = 4 + c
 l = 4 + c
 c = ptr32(w)[15] + ptr32(c)[0]
 a = ptr32(w)[14]
 j = 16711935 * a
 k = 16777215 * a
 p = 0
 o = 0
 while 1:
  f = j
  g = k
  i = p
  h = o
  n = f
  r = g
  v = i
  u = h
  m = f
  q = g
  t = i
  s = h
  d = 257 - b
  while 1:
   a = ptr32(c)[0]
   j = (e & a) * b + j
   k = int(uint(a) >> 8) * b + k
   a = ptr32(c)[1]
   n = (e & a) * b + n
   r = int(uint(a) >> 8) * b + r
   a = ptr32(c)[2]
   m = (e & a) * b + m
   q = int(uint(a) >> 8) * b + q
   a = ptr32(c)[3]
   f = (e & a) * b + f
   g = int(uint(a) >> 8) * b + g
   a = l
   b = ptr32(a)[0]
   a = 4 + a
   l = 4 + a
   c = ptr32(a)[0] + c
   d = d - b
   if d < 0:
    break
  ptr32(w + 64)[0] = l
  ptr32(w + 68)[0] = c
  d = int(uint(j) >> 16)
  a = k - (d << 8)
  c = ptr32(w)[19]
  b = ptr32(w)[18]
  ptr32(b)[0] = ptr32(c)[0] + (j & 65535)
  ptr32(4 + b)[0] = ptr32(c)[1] + (65535 & a)
  ptr32(8 + b)[0] = ptr32(c)[2] + d
  ptr32(12 + b)[0] = ptr32(c)[3] + int(uint(a) >> 16)
  d = int(uint(n) >> 16)
  a = r - (d << 8)
  c = 16 + c
  b = 16 + b
  ptr32(b)[0] = ptr32(c)[0] + (n & 65535)
  ptr32(4 + b)[0] = ptr32(c)[1] + (65535 & a)
  ptr32(8 + b)[0] = ptr32(c)[2] + d
  ptr32(12 + b)[0] = ptr32(c)[3] + int(uint(a) >> 16)
  d = int(uint(m) >> 16)
  a = q - (d << 8)
  c = 16 + c
  b = 16 + b
  ptr32(b)[0] = ptr32(c)[0] + (m & 65535)
  ptr32(4 + b)[0] = ptr32(c)[1] + (65535 & a)
  ptr32(8 + b)[0] = ptr32(c)[2] + d
  ptr32(12 + b)[0] = ptr32(c)[3] + int(uint(a) >> 16)
  d = int(uint(f) >> 16)
  a = g - (d << 8)
  c = 16 + c
  b = 16 + b
  ptr32(b)[0] = ptr32(c)[0] + (f & 65535)
  ptr32(4 + b)[0] = ptr32(c)[1] + (65535 & a)
  ptr32(8 + b)[0] = ptr32(c)[2] + d
  ptr32(12 + b)[0] = ptr32(c)[3] + int(uint(a) >> 16)
  a = 16 + b
  l = ptr32(w)[16]
  b = ptr32(l - 8)[0]
  if b >> 8:
   break
  c = ptr32(w)[17]
  ptr32(w + 76)[0] = a - 64
  j = 0
  k = 0
  p = 0
  o = 0
 return 0

@micropython.viper
def _7_small_8(a: int) -> int:
 b = c = 0
 o = a << 2
 n = 16711935
 ptr32(o + 76)[0] = ptr32(o)[18] + ptr32(o)[6]
 a = ptr32(o)[11]
 b = ptr32(a)[0]
 a = 4 + a
 g = 4 + a
 c = ptr32(o)[15] + ptr32(a)[0]
 a = ptr32(o)[14]
 e = 16711935 * a
 f = 16777215 * a
 j = 0
 i = 0
 while 1:
  h = e
  k = f
  m = j
  l = i
  d = 257 - b
  while 1:
   a = ptr32(c)[0]
   e = (n & a) * b + e
   f = int(uint(a) >> 8) * b + f
   a = ptr32(c)[1]
   h = (n & a) * b + h
   k = int(uint(a) >> 8) * b + k
   a = g
   b = ptr32(a)[0]
   a = 4 + a
   g = 4 + a
   c = ptr32(a)[0] + c
   d = d - b
   if d < 0:
    break
  ptr32(o + 64)[0] = g
  ptr32(o + 68)[0] = c
  d = int(uint(e) >> 16)
  c = f - (d << 8)
  a = ptr32(o)[19]
  b = ptr32(o)[18]
  ptr32(b)[0] = ptr32(a)[0] + (e & 65535)
  ptr32(4 + b)[0] = ptr32(a)[1] + (65535 & c)
  ptr32(8 + b)[0] = ptr32(a)[2] + d
  ptr32(12 + b)[0] = ptr32(a)[3] + int(uint(c) >> 16)
  d = int(uint(h) >> 16)
  c = k - (d << 8)
  a = 16 + a
  b = 16 + b
  ptr32(b)[0] = ptr32(a)[0] + (h & 65535)
  ptr32(4 + b)[0] = ptr32(a)[1] + (65535 & c)
  ptr32(8 + b)[0] = ptr32(a)[2] + d
  ptr32(12 + b)[0] = ptr32(a)[3] + int(uint(c) >> 16)
  a = 16 + b
  g = ptr32(o)[16]
  b = ptr32(g - 8)[0]
  if b >> 8:
   break
  c = ptr32(o)[17]
  ptr32(o + 76)[0] = a - 32
  e = 0
  f = 0
  j = 0
  i = 0
 return 0

@micropython.viper
def _8_small_4(a: int) -> int:
 b = c = 0
 k = a << 2
 j = 16711935
 ptr32(k + 76)[0] = ptr32(k)[18] + ptr32(k)[6]
 a = ptr32(k)[11]
 b = ptr32(a)[0]
 a = 4 + a
 f = 4 + a
 c = ptr32(k)[15] + ptr32(a)[0]
 a = ptr32(k)[14]
 e = 16711935 * a
 g = 16777215 * a
 i = 0
 h = 0
 while 1:
  d = 257 - b
  while 1:
   a = ptr32(c)[0]
   e = (j & a) * b + e
   g = int(uint(a) >> 8) * b + g
   a = f
   b = ptr32(a)[0]
   a = 4 + a
   f = 4 + a
   c = ptr32(a)[0] + c
   d = d - b
   if d < 0:
    break
  ptr32(k + 64)[0] = f
  ptr32(k + 68)[0] = c
  d = int(uint(e) >> 16)
  c = g - (d << 8)
  a = ptr32(k)[19]
  b = ptr32(k)[18]
  ptr32(b)[0] = ptr32(a)[0] + (e & 65535)
  ptr32(4 + b)[0] = ptr32(a)[1] + (65535 & c)
  ptr32(8 + b)[0] = ptr32(a)[2] + d
  ptr32(12 + b)[0] = ptr32(a)[3] + int(uint(c) >> 16)
  a = 16 + b
  f = ptr32(k)[16]
  b = ptr32(f - 8)[0]
  if b >> 8:
   break
  c = ptr32(k)[17]
  ptr32(k + 76)[0] = a - 16
  e = 0
  g = 0
  i = 0
  h = 0
 return 0

@micropython.viper
def _9_finish(a: int) -> int:
 b = c = 0
 a = a << 2
 e = ptr32(a)[19]
 d = ptr32(a)[4]
 f = (ptr32(a)[13] << 7) + ptr32(a)[14] * 127
 c = ptr32(a)[10]
 i = ptr32(a)[10] + ptr32(ptr32(a)[0])[4]
 h = i - 3
 while uint(c) < uint(h):
  b = 0
  a = ptr32(e)[0] - f
  if a >= 0:
   g = ptr32(d)[0]
   b = ptr32(d)[1]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(c)[0] = b
  b = 0
  a = ptr32(e)[1] - f
  if a >= 0:
   g = ptr32(d)[2]
   b = ptr32(d)[3]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(1 + c)[0] = b
  b = 0
  a = ptr32(e)[2] - f
  if a >= 0:
   g = ptr32(d)[4]
   b = ptr32(d)[5]
   if b < a:
    a = b
   b = int(uint(g * a) >> 24)
  ptr8(2 + c)[0] = b
  b = 0
  a = ptr32(e)[3] - f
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
  b = 0
  a = ptr32(e)[0] - f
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
