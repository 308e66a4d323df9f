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
 e = a
 x = -1048576
 j = ptr32(e)[0]
 v = ptr32(e)[0]
 w = ptr32(e)[2] + (ptr32(j)[1] << 3)
 i = ptr32(e)[3]
 r = ptr32(e)[2]
 k = ptr32(j)[6]
 h = ptr32(j)[11]
 g = i
 a = ptr32(e)[1]
 j = ptr32(v)[0]
 b = 0
 d = (ptr32(v)[1] << 3) + r
 e = (j << 2) + r
 while e < d:
  ptr32(e)[0] = 0
  e = e + 4
 ptr32(r)[0] = 0
 f = k * j + a
 c = r
 n = (j << 2) + r
 m = j >> 1
 while 0 < m:
  e = ptr16(g)[0]
  g = g + 2
  a = k + a
  c = 4 + c
  j = ((ptr16(a)[0] << 16 >> 16) - h) * e
  ptr32(c)[0] = j
  f = f - k
  n = n - 4
  e = ((ptr16(f)[0] << 16 >> 16) - h) * e
  ptr32(n)[0] = e
  b = j >> 31 ^ j | b | e >> 31 ^ e
  m = m - 1
 j = 32
 e = int(uint(b) >> 16)
 if e:
  b = e
  j = 16
 e = int(uint(b) >> 8)
 if e:
  b = e
  j = j - 8
 e = int(uint(b) >> 4)
 if e:
  b = e
  j = j - 4
 e = int(uint(b) >> 2)
 if e:
  b = e
  j = j - 2
 e = int(uint(b) >> 1)
 if e:
  b = e
  j = j - 1
 u = 18 - (j - b)
 if u < 0:
  u = 0
 e = r
 while e < d:
  a = ptr32(e)[1]
  b = ptr32(e)[2]
  j = ptr32(e)[3]
  ptr32(e)[0] = ptr32(e)[0] >> u
  ptr32(e + 4)[0] = a >> u
  ptr32(e + 8)[0] = b >> u
  ptr32(e + 12)[0] = j >> u
  e = e + 16
 t = (ptr32(v)[0] & -2) + i
 e = ptr32(v)[1]
 s = (e << 3) + r
 n = e << 1
 q = 12
 while 8 < n:
  e = r
  while e != s:
   j = t
   p = e + n
   while e != p:
    a = e + n
    b = n + a
    m = n + b
    k = ptr32(e)[0]
    g = ptr32(b)[0]
    h = k + g
    c = ptr32(a)[0]
    f = ptr32(m)[0]
    d = f + c
    ptr32(e)[0] = h + d + 2 >> 2
    h = h - d
    k = k - g
    f = c - f
    i = ptr32(e)[1]
    c = ptr32(b)[1]
    o = i + c
    d = ptr32(a)[1]
    g = ptr32(m)[1]
    l = d + g
    ptr32(e + 4)[0] = o + l + 2 >> 2
    l = o - l
    c = i - c
    g = d - g
    i = ptr16(j)[0] << 16 >> 16
    d = ptr16(j)[1] << 16 >> 16
    ptr32(a)[0] = h * i + l * d + 32768 >> 16
    ptr32(4 + a)[0] = l * i - h * d + 32768 >> 16
    d = k + g
    i = c - f
    a = j + 4
    h = ptr16(a)[0] << 16 >> 16
    a = ptr16(a)[1] << 16 >> 16
    ptr32(b)[0] = d * h + i * a + 32768 >> 16
    ptr32(4 + b)[0] = i * h - d * a + 32768 >> 16
    a = k - g
    c = f + c
    b = j + 8
    f = ptr16(b)[0] << 16 >> 16
    b = ptr16(b)[1] << 16 >> 16
    ptr32(m)[0] = f * a + c * b + 32768 >> 16
    ptr32(m + 4)[0] = f * c - a * b + 32768 >> 16
    e = e + 8
    j = j + q
   e = n * 3 + e
  n = n >> 2
  q = q << 2
 if n == 8:
  e = r
  while e < s:
   b = e + 8
   j = 8 + b
   a = j + 8
   c = ptr32(e)[0]
   f = ptr32(j)[0]
   h = f + c
   n = ptr32(b)[0]
   m = ptr32(a)[0]
   d = n + m
   ptr32(e)[0] = h + d
   c = c - f
   m = n - m
   l = ptr32(e)[1]
   n = ptr32(j)[1]
   k = l + n
   i = ptr32(b)[1]
   f = ptr32(a)[1]
   g = i + f
   ptr32(e + 4)[0] = k + g
   n = l - n
   f = i - f
   ptr32(b)[0] = h - d
   ptr32(4 + b)[0] = k - g
   ptr32(j)[0] = f + c
   ptr32(j + 4)[0] = n - m
   ptr32(a)[0] = c - f
   ptr32(4 + a)[0] = n + m
   e = e + 32
 else:
  e = r
  while e < s:
   b = ptr32(e)[0]
   j = ptr32(e)[2]
   ptr32(e)[0] = j + b
   ptr32(e + 8)[0] = b - j
   b = ptr32(e)[1]
   j = ptr32(e)[3]
   ptr32(e + 4)[0] = j + b
   ptr32(e + 12)[0] = b - j
   e = e + 16
 b = ptr32(v)[1] * 3 + t
 n = (ptr32(v)[1] << 1) + b
 e = ptr32(v)[1]
 a = n
 l = (e << 3) - 8
 m = (e << 1) + a
 while a != m:
  a = 2 + a
  m = m - 2
  c = (ptr16(a)[0] & l) + r
  f = (ptr16(m)[0] & l) + r
  e = ptr32(c)[0]
  j = ptr32(f)[0]
  k = e + j
  i = j - e
  j = ptr32(c)[1]
  e = ptr32(f)[1]
  h = j - e
  j = j + e
  d = ptr16(b)[0]
  e = ptr16(b)[1]
  b = 4 + b
  g = j * d + i * e >> 13
  d = i * d - j * e >> 13
  e = h + d
  j = k + g
  if j < 0:
   j = 0 - j
  if e < 0:
   e = 0 - e
  if j < e:
   i = j
   j = e
   e = i
  if j * 20 < e * 47:
   e = j * 107 + e * 72 + 64 >> 7
  else:
   e = j * 127 + e * 25 + 64 >> 7
  ptr32(c)[0] = e
  e = h - d
  j = k - g
  if j < 0:
   j = 0 - j
  if e < 0:
   e = 0 - e
  if j < e:
   c = j
   j = e
   e = c
  if j * 20 < e * 47:
   e = j * 107 + e * 72 + 64 >> 7
  else:
   e = j * 127 + e * 25 + 64 >> 7
  ptr32(f)[0] = e
 d = (ptr32(v)[1] << 1) + n
 f = (ptr32(v)[2] << 1) + d + 4
 c = (ptr32(v)[1] << 3) - 8
 k = 0
 e = ptr16(d)[0] + 1
 j = ptr32(v)[1]
 if j < e:
  e = j
 g = 1
 h = ptr32(v)[2] + 2
 while g < h:
  m = ptr16((g << 1) + d)[0] + e
  j = ptr32(v)[1]
  if j < m:
   m = j
  a = 0
  b = 0
  while e != m:
   j = ptr32((ptr16((e << 1) + n)[0] & c) + r)[0]
   a = j + a
   b = ptr8(f + e)[0] * j + b
   e = e + 1
  if 1 < g:
   k = (a << 8) + k - b
   m = 32
   a = k
   j = int(uint(a) >> 16)
   if j:
    a = j
    m = 16
   j = int(uint(a) >> 8)
   if j:
    a = j
    m = m - 8
   j = int(uint(a) >> 4)
   if j:
    a = j
    m = m - 4
   j = int(uint(a) >> 2)
   if j:
    a = j
    m = m - 2
   j = int(uint(a) >> 1)
   if j:
    a = j
    m = m - 1
   j = m - a
   if j == 32:
    j = x
   else:
    a = int(uint(k << j) >> 16) & 32767
    j = ((31 - j + u << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
   j = ptr32(v)[4] + j
   a = ptr32(v)[3]
   if j < a:
    j = a
   if 32767 < j:
    j = 32767
   ptr32(w)[0] = ptr32(w)[0] + j
   w = w + 4
  k = b
  g = g + 1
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
