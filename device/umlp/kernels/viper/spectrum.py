# Generated from kernels/source/spectrum.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def survey(a: int) -> int:
 b = c = 0
 l = a
 m = -1048576
 j = ptr32(l)[0]
 d = ptr32(l)[1]
 k = ptr32(j)[6]
 c = 0
 g = 32767
 h = -32767
 b = ptr32(j)[5]
 while 0 < b:
  a = ptr16(d)[0] << 16 >> 16
  c = c + a
  if a < g:
   g = a
  if h < a:
   h = a
  d = d + k
  b = b - 1
 b = ptr32(j)[5]
 a = (b << 15) + c + (b >> 1)
 d = b << 15
 c = 0
 b = 32768
 while b:
  if uint(a) >= uint(d):
   a = a - d
   c = c | b
  a = a << 1
  b = b >> 1
 i = c - 32768
 ptr32(j + 44)[0] = i
 a = 10 - ptr32(j)[8]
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
   b = ptr32(j)[5]
   while 0 < b:
    c = (ptr16(d)[0] << 16 >> 16) - i
    c = c * c
    a = int(uint(c) >> 16) + a
    e = (65535 & c) + e
    d = d + k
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
   a = m
  else:
   a = int(uint(a << b) >> 16) & 32767
   a = ((31 - b + e << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
  d = ptr32(l)[3]
  a = (a >> 1) + ptr32(j)[10] if f == 1 else ptr32(j)[9] + a
  b = ptr32(j)[3]
  if a < b:
   a = b
  if 32767 < a:
   a = 32767
  ptr16((f << 1) + d)[0] = a
  f = f + 1
 a = 0
 b = ptr32(j)[2]
 while a < b:
  ptr32(ptr32(l)[2] + (ptr32(j)[1] << 3) + (a << 2))[0] = 0
  a = 1 + a
 return 0

@micropython.viper
def add_frame(a: int) -> int:
 b = c = 0
 x = -1048576
 u = ptr32(a)[0]
 w = ptr32(a)[2] + (ptr32(u)[1] << 3)
 f = ptr32(a)[3]
 r = ptr32(a)[2]
 d = ptr32(u)[6]
 h = ptr32(u)[11]
 c = f
 k = r
 b = 0
 n = ptr32(u)[0] >> 1
 g = 2
 e = ptr32(a)[1] + d
 ptr32(k)[0] = 0
 k = k + 4
 l = 2
 while 0 < l:
  while n >= 4:
   a = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(c)[0]
   e = e + d
   c = g + c
   ptr32(k)[0] = a
   b = a >> 31 ^ a | b
   a = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(c)[0]
   e = e + d
   c = g + c
   ptr32(k + 4)[0] = a
   b = a >> 31 ^ a | b
   a = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(c)[0]
   e = e + d
   c = g + c
   ptr32(k + 8)[0] = a
   b = a >> 31 ^ a | b
   a = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(c)[0]
   e = e + d
   c = g + c
   ptr32(k + 12)[0] = a
   b = a >> 31 ^ a | b
   k = k + 16
   n = n - 4
  while n >= 1:
   a = ((ptr16(e)[0] << 16 >> 16) - h) * ptr16(c)[0]
   e = e + d
   c = g + c
   ptr32(k)[0] = a
   b = a >> 31 ^ a | b
   k = k + 4
   n = n - 1
  n = ptr32(u)[0] - 1 >> 1
  g = -2
  c = c - (4 - ((ptr32(u)[0] & 1) << 1))
  l = l - 1
 c = (ptr32(u)[1] << 3) + r
 while k != c:
  ptr32(k)[0] = 0
  k = k + 4
 e = 32
 a = int(uint(b) >> 16)
 if a:
  b = a
  e = 16
 a = int(uint(b) >> 8)
 if a:
  b = a
  e = e - 8
 a = int(uint(b) >> 4)
 if a:
  b = a
  e = e - 4
 a = int(uint(b) >> 2)
 if a:
  b = a
  e = e - 2
 a = int(uint(b) >> 1)
 if a:
  b = a
  e = e - 1
 v = 17 - (e - b)
 if v < 0:
  v = 0
 a = r
 while a < c:
  k = ptr32(a)[1]
  b = ptr32(a)[2]
  e = ptr32(a)[3]
  ptr32(a)[0] = ptr32(a)[0] >> v
  ptr32(4 + a)[0] = k >> v
  ptr32(8 + a)[0] = b >> v
  ptr32(12 + a)[0] = e >> v
  a = 16 + a
 t = (ptr32(u)[0] & -2) + f
 a = ptr32(u)[1]
 s = (a << 3) + r
 n = a << 1
 q = 12
 while 8 < n:
  a = r
  while a != s:
   c = t
   p = n + a
   while a != p:
    b = n + a
    e = n + b
    k = e + n
    l = ptr32(a)[0]
    h = ptr32(e)[0]
    d = ptr32(b)[0]
    g = ptr32(k)[0]
    j = l + h
    f = d + g
    ptr32(a)[0] = j + f + 2 >> 2
    j = j - f
    l = l - h
    g = d - g
    i = ptr32(a)[1]
    d = ptr32(e)[1]
    f = ptr32(b)[1]
    h = ptr32(k)[1]
    o = i + d
    m = f + h
    ptr32(4 + a)[0] = o + m + 2 >> 2
    m = o - m
    d = i - d
    h = f - h
    i = ptr16(c)[0] << 16 >> 16
    f = ptr16(c)[1] << 16 >> 16
    ptr32(b)[0] = j * i + m * f + 16384 >> 15
    ptr32(4 + b)[0] = m * i - j * f + 16384 >> 15
    f = l + h
    i = d - g
    j = ptr16(c)[2] << 16 >> 16
    b = ptr16(c)[3] << 16 >> 16
    ptr32(e)[0] = f * j + i * b + 16384 >> 15
    ptr32(e + 4)[0] = i * j - f * b + 16384 >> 15
    b = l - h
    d = d + g
    g = ptr16(c)[4] << 16 >> 16
    e = ptr16(c)[5] << 16 >> 16
    ptr32(k)[0] = g * b + d * e + 16384 >> 15
    ptr32(k + 4)[0] = d * g - e * b + 16384 >> 15
    a = 8 + a
    c = q + c
   a = n * 3 + a
  n = n >> 2
  q = q << 2
 if n == 8:
  a = r
  while a < s:
   e = 8 + a
   c = e + 8
   b = 8 + c
   d = ptr32(a)[0]
   g = ptr32(c)[0]
   n = ptr32(e)[0]
   k = ptr32(b)[0]
   j = d + g
   f = n + k
   ptr32(a)[0] = j + f
   d = d - g
   k = n - k
   m = ptr32(a)[1]
   n = ptr32(c)[1]
   i = ptr32(e)[1]
   g = ptr32(b)[1]
   l = m + n
   h = i + g
   ptr32(4 + a)[0] = l + h
   n = m - n
   g = i - g
   ptr32(e)[0] = j - f
   ptr32(e + 4)[0] = l - h
   ptr32(c)[0] = d + g
   ptr32(4 + c)[0] = n - k
   ptr32(b)[0] = d - g
   ptr32(4 + b)[0] = n + k
   a = 32 + a
 else:
  a = r
  while a < s:
   e = ptr32(a)[0]
   c = ptr32(a)[2]
   ptr32(a)[0] = e + c
   ptr32(8 + a)[0] = e - c
   e = ptr32(a)[1]
   c = ptr32(a)[3]
   ptr32(4 + a)[0] = e + c
   ptr32(12 + a)[0] = e - c
   a = 16 + a
 k = ptr32(u)[1] * 3 + t
 j = (ptr32(u)[1] << 1) + k
 a = ptr32(u)[1]
 b = j
 i = (a << 3) - 8
 m = b + a
 while b != m:
  n = ((ptr16(b)[0] ^ -1) & i) + r
  g = (ptr16(b)[1] & i) + r
  b = 2 + b
  a = ptr32(g)[0]
  c = ptr32(n)[0]
  f = a + c
  d = c - a
  c = ptr32(g)[1]
  a = ptr32(n)[1]
  h = c - a
  c = c + a
  e = ptr16(k)[0]
  a = ptr16(k)[1]
  k = k + 4
  l = e * c + d * a >> 12
  d = d * e - c * a >> 12
  e = f + l
  c = h + d
  e = e >> 31 ^ e
  c = c >> 31 ^ c
  a = e - c
  a = a >> 31 & a
  e = e - a
  a = c + a
  c = (a << 1) + a
  a = (e << 2) + e - (c << 2)
  ptr32(g)[0] = ((c << 1) - (a >> 31 & a) + 31 >> 5) + e
  e = f - l
  c = h - d
  e = e >> 31 ^ e
  c = c >> 31 ^ c
  a = e - c
  a = a >> 31 & a
  e = e - a
  a = c + a
  c = (a << 1) + a
  a = (e << 2) + e - (c << 2)
  ptr32(n)[0] = ((c << 1) - (a >> 31 & a) + 31 >> 5) + e
 p = ptr32(u)[1] + j + 2
 h = (ptr32(u)[2] << 1) + p + 4
 i = (ptr32(u)[1] << 3) - 8
 o = 0
 f = ptr32(u)[1] >> 1
 a = ptr16(p)[0] + 1
 c = ptr32(u)[1]
 if c < a:
  a = c
 m = 1
 q = ptr32(u)[2] + 2
 while m < q:
  l = ptr16((m << 1) + p)[0] + a
  c = ptr32(u)[1]
  if c < l:
   l = c
  b = 0
  e = 0
  while a != l:
   c = 1 if a >= f else 0
   if c:
    n = j - (f << 1)
    k = l
   else:
    k = l
    if f < k:
     k = f
    n = j
   d = r + 8 if c else r
   g = i - 8
   while a != k:
    c = ptr32((ptr16((a << 1) + n)[0] & g) + d)[0]
    b = b + c
    e = ptr8(h + a)[0] * c + e
    a = 1 + a
  if 1 < m:
   n = (b << 8) + o - e
   k = 32
   b = n
   c = int(uint(b) >> 16)
   if c:
    b = c
    k = 16
   c = int(uint(b) >> 8)
   if c:
    b = c
    k = k - 8
   c = int(uint(b) >> 4)
   if c:
    b = c
    k = k - 4
   c = int(uint(b) >> 2)
   if c:
    b = c
    k = k - 2
   c = int(uint(b) >> 1)
   if c:
    b = c
    k = k - 1
   c = k - b
   if c == 32:
    c = x
   else:
    b = int(uint(n << c) >> 16) & 32767
    c = ((31 - c + v << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5)) * 22713 + 16384 >> 15
   c = ptr32(u)[4] + c
   b = ptr32(u)[3]
   if c < b:
    c = b
   if 32767 < c:
    c = 32767
   ptr32(w)[0] = ptr32(w)[0] + c
   w = w + 4
  o = e
  m = m + 1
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
  b = ptr32(f)[7]
  a = ptr32(ptr32(g)[2] + (ptr32(f)[1] << 3) + (e << 2))[0] + (b << 15) + (b >> 1)
  c = b << 15
  d = 0
  b = 32768
  while b:
   if uint(a) >= uint(c):
    a = a - c
    d = d | b
   a = a << 1
   b = b >> 1
  ptr16((e << 1) + h + 8)[0] = d - 32768
  e = e + 1
 return 0
