# Generated from kernels/source/spectrum.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def survey(a: int) -> int:
 b = c = 0
 l = a
 n = -1048576
 k = ptr32(l)[0]
 m = ptr32(l)[0]
 d = ptr32(l)[1]
 j = ptr32(k)[6]
 c = 0
 g = 32767
 h = -32767
 b = ptr32(k)[5]
 while 0 < b:
  a = ptr16(d)[0] << 16 >> 16
  c = c + a
  if a < g:
   g = a
  if h < a:
   h = a
  d = d + j
  b = b - 1
 d = ptr32(k)[5]
 b = (d >> 1) + c + (d << 15)
 c = 0
 a = 15
 while -1 < a:
  if int(uint(b) >> a) >= d:
   b = b - (d << a)
   c = (1 << a) + c
  a = a - 1
 i = c - 32768
 ptr32(k + 44)[0] = i
 a = 10 - ptr32(k)[8]
 if 15 < a:
  a = 15
 b = ptr32(l)[3]
 a = i << a if 0 < a else i >> 0 - a
 if a < -32767:
  a = -32767
 if 32767 < a:
  a = 32767
 ptr16(b)[0] = a
 f = 1
 while f < 4:
  if f == 1:
   d = ptr32(l)[1]
   a = 0
   e = 0
   b = ptr32(k)[5]
   while 0 < b:
    c = (ptr16(d)[0] << 16 >> 16) - i
    c = c * c
    a = int(uint(c) >> 16) + a
    e = (65535 & c) + e
    d = d + j
    b = b - 1
   a = int(uint(e) >> 16) + a
   if int(uint(a) >> 16):
    e = 16
   else:
    a = a << 16 | e & 65535
    e = 0
  else:
   a = h - i if f == 2 else i - g
   e = 0
  c = 32
  d = a
  b = int(uint(d) >> 16)
  if b:
   d = b
   c = 16
  b = int(uint(d) >> 8)
  if b:
   d = b
   c = c - 8
  b = int(uint(d) >> 4)
  if b:
   d = b
   c = c - 4
  b = int(uint(d) >> 2)
  if b:
   d = b
   c = c - 2
  b = int(uint(d) >> 1)
  if b:
   d = b
   c = c - 1
  b = c - d
  if b == 32:
   a = n
  else:
   a = int(uint(a << b) >> 16) & 32767
   a = ((31 - b + e << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
  d = ptr32(l)[3]
  a = (a >> 1) + ptr32(k)[10] if f == 1 else ptr32(k)[9] + a
  b = ptr32(m)[3]
  if a < b:
   a = b
  if 32767 < a:
   a = 32767
  ptr16((f << 1) + d)[0] = a
  f = f + 1
 a = 0
 b = ptr32(k)[2]
 while a < b:
  ptr32(ptr32(l)[2] + (ptr32(k)[1] << 3) + (a << 2))[0] = 0
  a = 1 + a
 return 0

@micropython.viper
def add_frame(a: int) -> int:
 b = c = 0
 c = a
 x = -1048576
 f = ptr32(c)[0]
 u = ptr32(c)[0]
 w = ptr32(c)[2] + (ptr32(f)[1] << 3)
 d = ptr32(c)[3]
 r = ptr32(c)[2]
 b = ptr32(f)[6]
 h = ptr32(f)[11]
 f = d
 k = r
 a = 0
 n = ptr32(u)[0] >> 1
 g = 2
 e = ptr32(c)[1] + b
 ptr32(k)[0] = 0
 k = k + 4
 l = 2
 while 0 < l:
  while n >= 4:
   c = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(f)[0]
   e = e + b
   f = f + g
   ptr32(k)[0] = c
   a = c >> 31 ^ c | a
   c = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(f)[0]
   e = e + b
   f = f + g
   ptr32(k + 4)[0] = c
   a = c >> 31 ^ c | a
   c = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(f)[0]
   e = e + b
   f = f + g
   ptr32(k + 8)[0] = c
   a = c >> 31 ^ c | a
   c = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(f)[0]
   e = e + b
   f = f + g
   ptr32(k + 12)[0] = c
   a = c >> 31 ^ c | a
   k = k + 16
   n = n - 4
  while n >= 1:
   c = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(f)[0]
   e = e + b
   f = f + g
   ptr32(k)[0] = c
   a = c >> 31 ^ c | a
   k = k + 4
   n = n - 1
  n = ptr32(u)[0] - 1 >> 1
  g = -2
  f = f - (4 - ((ptr32(u)[0] & 1) << 1))
  l = l - 1
 f = (ptr32(u)[1] << 3) + r
 while k != f:
  ptr32(k)[0] = 0
  k = k + 4
 e = 32
 c = int(uint(a) >> 16)
 if c:
  a = c
  e = 16
 c = int(uint(a) >> 8)
 if c:
  a = c
  e = e - 8
 c = int(uint(a) >> 4)
 if c:
  a = c
  e = e - 4
 c = int(uint(a) >> 2)
 if c:
  a = c
  e = e - 2
 c = int(uint(a) >> 1)
 if c:
  a = c
  e = e - 1
 v = 17 - (e - a)
 if v < 0:
  v = 0
 c = r
 while c < f:
  k = ptr32(c)[1]
  a = ptr32(c)[2]
  e = ptr32(c)[3]
  ptr32(c)[0] = ptr32(c)[0] >> v
  ptr32(4 + c)[0] = k >> v
  ptr32(8 + c)[0] = a >> v
  ptr32(12 + c)[0] = e >> v
  c = 16 + c
 t = (ptr32(u)[0] & -2) + d
 c = ptr32(u)[1]
 s = (c << 3) + r
 n = c << 1
 q = 12
 while 8 < n:
  c = r
  while c != s:
   f = t
   p = n + c
   while c != p:
    a = n + c
    e = n + a
    k = e + n
    l = ptr32(c)[0]
    h = ptr32(e)[0]
    b = ptr32(a)[0]
    g = ptr32(k)[0]
    i = l + h
    d = g + b
    ptr32(c)[0] = i + d + 2 >> 2
    i = i - d
    l = l - h
    g = b - g
    j = ptr32(c)[1]
    b = ptr32(e)[1]
    d = ptr32(a)[1]
    h = ptr32(k)[1]
    o = j + b
    m = d + h
    ptr32(4 + c)[0] = o + m + 2 >> 2
    m = o - m
    b = j - b
    h = d - h
    j = ptr16(f)[0] << 16 >> 16
    d = ptr16(f)[1] << 16 >> 16
    ptr32(a)[0] = i * j + m * d + 16384 >> 15
    ptr32(4 + a)[0] = m * j - i * d + 16384 >> 15
    d = l + h
    j = b - g
    i = ptr16(f)[2] << 16 >> 16
    a = ptr16(f)[3] << 16 >> 16
    ptr32(e)[0] = d * i + j * a + 16384 >> 15
    ptr32(e + 4)[0] = j * i - d * a + 16384 >> 15
    a = l - h
    b = g + b
    g = ptr16(f)[4] << 16 >> 16
    e = ptr16(f)[5] << 16 >> 16
    ptr32(k)[0] = g * a + e * b + 16384 >> 15
    ptr32(k + 4)[0] = g * b - e * a + 16384 >> 15
    c = 8 + c
    f = f + q
   c = n * 3 + c
  n = n >> 2
  q = q << 2
 if n == 8:
  c = r
  while c < s:
   e = 8 + c
   f = e + 8
   a = f + 8
   b = ptr32(c)[0]
   g = ptr32(f)[0]
   n = ptr32(e)[0]
   k = ptr32(a)[0]
   i = g + b
   d = n + k
   ptr32(c)[0] = i + d
   b = b - g
   k = n - k
   m = ptr32(c)[1]
   n = ptr32(f)[1]
   j = ptr32(e)[1]
   g = ptr32(a)[1]
   l = m + n
   h = j + g
   ptr32(4 + c)[0] = l + h
   n = m - n
   g = j - g
   ptr32(e)[0] = i - d
   ptr32(e + 4)[0] = l - h
   ptr32(f)[0] = g + b
   ptr32(f + 4)[0] = n - k
   ptr32(a)[0] = b - g
   ptr32(4 + a)[0] = n + k
   c = 32 + c
 else:
  c = r
  while c < s:
   e = ptr32(c)[0]
   f = ptr32(c)[2]
   ptr32(c)[0] = e + f
   ptr32(8 + c)[0] = e - f
   e = ptr32(c)[1]
   f = ptr32(c)[3]
   ptr32(4 + c)[0] = e + f
   ptr32(12 + c)[0] = e - f
   c = 16 + c
 a = ptr32(u)[1] * 3 + t
 n = (ptr32(u)[1] << 1) + a
 c = ptr32(u)[1]
 k = n
 m = (c << 3) - 8
 g = (c << 1) + k
 while k != g:
  k = k + 2
  g = g - 2
  h = (ptr16(k)[0] & m) + r
  b = (ptr16(g)[0] & m) + r
  c = ptr32(h)[0]
  f = ptr32(b)[0]
  j = f + c
  l = f - c
  f = ptr32(h)[1]
  c = ptr32(b)[1]
  d = f - c
  f = f + c
  e = ptr16(a)[0]
  c = ptr16(a)[1]
  a = 4 + a
  i = f * e + l * c >> 12
  l = l * e - f * c >> 12
  e = j + i
  f = d + l
  e = e >> 31 ^ e
  f = f >> 31 ^ f
  c = e - f
  c = c >> 31 & c
  e = e - c
  c = (f + c) * 3
  f = (c << 2) - e * 5
  ptr32(h)[0] = (((f >> 31 ^ -1) & f) + (c << 1) + 31 >> 5) + e
  e = j - i
  f = d - l
  e = e >> 31 ^ e
  f = f >> 31 ^ f
  c = e - f
  c = c >> 31 & c
  e = e - c
  c = (f + c) * 3
  f = (c << 2) - e * 5
  ptr32(b)[0] = (((f >> 31 ^ -1) & f) + (c << 1) + 31 >> 5) + e
 d = (ptr32(u)[1] << 1) + n
 g = (ptr32(u)[2] << 1) + d + 4
 b = (ptr32(u)[1] << 3) - 8
 l = 0
 c = ptr16(d)[0] + 1
 f = ptr32(u)[1]
 if f < c:
  c = f
 h = 1
 i = ptr32(u)[2] + 2
 while h < i:
  k = ptr16((h << 1) + d)[0] + c
  f = ptr32(u)[1]
  if f < k:
   k = f
  a = 0
  e = 0
  while c != k:
   f = ptr32((ptr16((c << 1) + n)[0] & b) + r)[0]
   a = f + a
   e = ptr8(g + c)[0] * f + e
   c = 1 + c
  if 1 < h:
   l = (a << 8) + l - e
   k = 32
   a = l
   f = int(uint(a) >> 16)
   if f:
    a = f
    k = 16
   f = int(uint(a) >> 8)
   if f:
    a = f
    k = k - 8
   f = int(uint(a) >> 4)
   if f:
    a = f
    k = k - 4
   f = int(uint(a) >> 2)
   if f:
    a = f
    k = k - 2
   f = int(uint(a) >> 1)
   if f:
    a = f
    k = k - 1
   f = k - a
   if f == 32:
    f = x
   else:
    a = int(uint(l << f) >> 16) & 32767
    f = ((31 - f + v << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
   f = ptr32(u)[4] + f
   a = ptr32(u)[3]
   if f < a:
    f = a
   if 32767 < f:
    f = 32767
   ptr32(w)[0] = ptr32(w)[0] + f
   w = w + 4
  l = e
  h = h + 1
 return 0

@micropython.viper
def average(a: int) -> int:
 b = c = 0
 g = a
 f = ptr32(g)[0]
 e = 0
 i = ptr32(f)[2]
 while e < i:
  h = ptr32(g)[3]
  c = ptr32(f)[7]
  b = ptr32(ptr32(g)[2] + (ptr32(f)[1] << 3) + (e << 2))[0] + (c >> 1) + (c << 15)
  d = 0
  a = 15
  while -1 < a:
   if int(uint(b) >> a) >= c:
    b = b - (c << a)
    d = (1 << a) + d
   a = a - 1
  ptr16((e << 1) + h + 8)[0] = d - 32768
  e = e + 1
 return 0
