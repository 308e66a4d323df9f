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
 d = a
 x = -1048576
 f = ptr32(d)[0]
 v = ptr32(d)[0]
 w = ptr32(d)[2] + (ptr32(f)[1] << 3)
 l = ptr32(d)[3]
 r = ptr32(d)[2]
 k = ptr32(f)[6]
 i = ptr32(f)[11]
 h = l
 e = ptr32(d)[1]
 f = ptr32(v)[0]
 a = 0
 c = (ptr32(v)[1] << 3) + r
 d = (f << 2) + r
 while d < c:
  ptr32(d)[0] = 0
  d = d + 4
 ptr32(r)[0] = 0
 b = (f - 1) * k + e
 g = r + 4
 n = (f << 2) + r - 4
 e = e + k
 m = f >> 1
 while 0 < m:
  d = ptr16(h)[0]
  h = h + 2
  f = ptr16(e)[0] << 16 >> 16
  j = ptr16(b)[0] << 16 >> 16
  e = e + k
  b = b - k
  f = (f - i) * d
  ptr32(g)[0] = f
  g = g + 4
  d = (j - i) * d
  ptr32(n)[0] = d
  a = f >> 31 ^ f | a | d >> 31 ^ d
  n = n - 4
  m = m - 1
 f = 32
 d = int(uint(a) >> 16)
 if d:
  a = d
  f = 16
 d = int(uint(a) >> 8)
 if d:
  a = d
  f = f - 8
 d = int(uint(a) >> 4)
 if d:
  a = d
  f = f - 4
 d = int(uint(a) >> 2)
 if d:
  a = d
  f = f - 2
 d = int(uint(a) >> 1)
 if d:
  a = d
  f = f - 1
 u = 18 - (f - a)
 if u < 0:
  u = 0
 d = r
 while d < c:
  a = ptr32(d)[1]
  e = ptr32(d)[2]
  f = ptr32(d)[3]
  ptr32(d)[0] = ptr32(d)[0] >> u
  ptr32(d + 4)[0] = a >> u
  ptr32(d + 8)[0] = e >> u
  ptr32(d + 12)[0] = f >> u
  d = d + 16
 t = (ptr32(v)[0] & -2) + l
 d = ptr32(v)[1]
 s = (d << 3) + r
 n = d << 1
 q = 12
 while 8 < n:
  d = r
  while d != s:
   f = t
   p = d + n
   while d != p:
    a = d + n
    e = n + a
    m = e + n
    k = ptr32(d)[0]
    h = ptr32(e)[0]
    b = ptr32(a)[0]
    g = ptr32(m)[0]
    i = k + h
    c = g + b
    ptr32(d)[0] = i + c + 2 >> 2
    i = i - c
    k = k - h
    g = b - g
    j = ptr32(d)[1]
    b = ptr32(e)[1]
    c = ptr32(a)[1]
    h = ptr32(m)[1]
    o = j + b
    l = h + c
    ptr32(d + 4)[0] = o + l + 2 >> 2
    l = o - l
    b = j - b
    h = c - h
    j = ptr16(f)[0] << 16 >> 16
    c = ptr16(f)[1] << 16 >> 16
    ptr32(a)[0] = i * j + l * c + 32768 >> 16
    ptr32(4 + a)[0] = l * j - i * c + 32768 >> 16
    c = k + h
    j = b - g
    i = ptr16(f)[2] << 16 >> 16
    a = ptr16(f)[3] << 16 >> 16
    ptr32(e)[0] = i * c + j * a + 32768 >> 16
    ptr32(e + 4)[0] = j * i - c * a + 32768 >> 16
    a = k - h
    b = g + b
    g = ptr16(f)[4] << 16 >> 16
    e = ptr16(f)[5] << 16 >> 16
    ptr32(m)[0] = g * a + e * b + 32768 >> 16
    ptr32(m + 4)[0] = g * b - e * a + 32768 >> 16
    d = d + 8
    f = f + q
   d = n * 3 + d
  n = n >> 2
  q = q << 2
 if n == 8:
  d = r
  while d < s:
   e = d + 8
   f = e + 8
   a = f + 8
   b = ptr32(d)[0]
   g = ptr32(f)[0]
   n = ptr32(e)[0]
   m = ptr32(a)[0]
   i = g + b
   c = n + m
   ptr32(d)[0] = i + c
   b = b - g
   m = n - m
   l = ptr32(d)[1]
   n = ptr32(f)[1]
   j = ptr32(e)[1]
   g = ptr32(a)[1]
   k = l + n
   h = j + g
   ptr32(d + 4)[0] = k + h
   n = l - n
   g = j - g
   ptr32(e)[0] = i - c
   ptr32(e + 4)[0] = k - h
   ptr32(f)[0] = g + b
   ptr32(f + 4)[0] = n - m
   ptr32(a)[0] = b - g
   ptr32(4 + a)[0] = n + m
   d = d + 32
 else:
  d = r
  while d < s:
   e = ptr32(d)[0]
   f = ptr32(d)[2]
   ptr32(d)[0] = e + f
   ptr32(d + 8)[0] = e - f
   e = ptr32(d)[1]
   f = ptr32(d)[3]
   ptr32(d + 4)[0] = e + f
   ptr32(d + 12)[0] = e - f
   d = d + 16
 a = ptr32(v)[1] * 3 + t
 n = (ptr32(v)[1] << 1) + a
 d = ptr32(v)[1]
 m = n
 l = (d << 3) - 8
 g = (d << 1) + m
 while m != g:
  m = m + 2
  g = g - 2
  h = (ptr16(m)[0] & l) + r
  b = (ptr16(g)[0] & l) + r
  d = ptr32(h)[0]
  f = ptr32(b)[0]
  j = d + f
  k = f - d
  f = ptr32(h)[1]
  d = ptr32(b)[1]
  c = f - d
  f = f + d
  e = ptr16(a)[0]
  d = ptr16(a)[1]
  a = 4 + a
  i = f * e + k * d >> 13
  k = k * e - f * d >> 13
  e = j + i
  f = k + c
  e = e >> 31 ^ e
  f = f >> 31 ^ f
  d = e - f
  d = d >> 31 & d
  e = e - d
  d = (f + d) * 3
  f = (d << 2) - e * 5
  ptr32(h)[0] = (((f >> 31 ^ -1) & f) + (d << 1) + 32 >> 5) + e
  e = j - i
  f = c - k
  e = e >> 31 ^ e
  f = f >> 31 ^ f
  d = e - f
  d = d >> 31 & d
  e = e - d
  d = (f + d) * 3
  f = (d << 2) - e * 5
  ptr32(b)[0] = (((f >> 31 ^ -1) & f) + (d << 1) + 32 >> 5) + e
 c = (ptr32(v)[1] << 1) + n
 g = (ptr32(v)[2] << 1) + c + 4
 b = (ptr32(v)[1] << 3) - 8
 k = 0
 d = ptr16(c)[0] + 1
 f = ptr32(v)[1]
 if f < d:
  d = f
 h = 1
 i = ptr32(v)[2] + 2
 while h < i:
  m = ptr16((h << 1) + c)[0] + d
  f = ptr32(v)[1]
  if f < m:
   m = f
  a = 0
  e = 0
  while d != m:
   f = ptr32((ptr16((d << 1) + n)[0] & b) + r)[0]
   a = f + a
   e = ptr8(g + d)[0] * f + e
   d = d + 1
  if 1 < h:
   k = (a << 8) + k - e
   m = 32
   a = k
   f = int(uint(a) >> 16)
   if f:
    a = f
    m = 16
   f = int(uint(a) >> 8)
   if f:
    a = f
    m = m - 8
   f = int(uint(a) >> 4)
   if f:
    a = f
    m = m - 4
   f = int(uint(a) >> 2)
   if f:
    a = f
    m = m - 2
   f = int(uint(a) >> 1)
   if f:
    a = f
    m = m - 1
   f = m - a
   if f == 32:
    f = x
   else:
    a = int(uint(k << f) >> 16) & 32767
    f = ((31 - f + u << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
   f = ptr32(v)[4] + f
   a = ptr32(v)[3]
   if f < a:
    f = a
   if 32767 < f:
    f = 32767
   ptr32(w)[0] = ptr32(w)[0] + f
   w = w + 4
  k = e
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
