# Generated from kernels/source/depthwise.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def three_by_three(a: int) -> int:
 b = c = 0
 b = a
 a = 0
 c = ptr32(ptr32(b)[0])[10]
 while a < c:
  ptr32(36 + b)[0] = a
  if ptr32(ptr32(b)[0])[2] == 1:
   _0_by_ones(b >> 2)
  else:
   _1_by_twos(b >> 2)
  a = 1 + a
 return 0

@micropython.viper
def any_window(a: int) -> int:
 b = c = 0
 e = a
 i = ptr32(e)[0]
 a = ptr32(e)[4]
 b = ptr32(e)[4] + (ptr32(ptr32(e)[0])[10] + 3 & -4)
 while a < b:
  ptr8(a)[0] = ptr32(e)[5]
  a = 1 + a
 ptr32(e + 32)[0] = ptr32(e)[2]
 k = 0
 m = ptr32(i)[4]
 while k < m:
  j = 0
  l = ptr32(i)[9]
  while j < l:
   d = ptr32(i)[2] * k - ptr32(i)[3]
   g = ptr32(i)[7] * j - ptr32(i)[8]
   b = ptr32(e)[0]
   c = ptr32(e)[4] + (ptr32(ptr32(e)[0])[10] + 3 & -4)
   h = ptr32(b)[1] + d
   while d < h:
    a = g
    f = ptr32(b)[6] + g
    while a < f:
     ptr32(c)[0] = ptr32(e)[1] + (ptr32(b)[5] * d + a) * ptr32(b)[10] - ptr32(e)[4] if uint(d) < uint(ptr32(b)[0]) and uint(a) < uint(ptr32(b)[5]) else 0
     c = 4 + c
     a = 1 + a
    d = d + 1
   ptr32(e + 28)[0] = c
   _2_one_pixel(e >> 2)
   ptr32(e + 32)[0] = ptr32(e)[8] + ptr32(i)[11]
   j = j + 1
  k = k + 1
 return 0

@micropython.viper
def _0_by_ones(a: int) -> int:
 b = c = 0
 ag = a << 2
 a = ptr32(ag)[0]
 ah = ptr32(ag)[9] & 3
 ai = ptr32(ag)[3] + (ptr32(ag)[9] >> 2) * 84
 c = ai + 52
 y = ptr32((ah << 3) + c)[0]
 w = ptr32((ah << 3) + c)[1]
 s = ptr32((ah << 2) + ai)[0]
 o = ptr32(a)[10]
 aj = ptr32(a)[5] * o
 v = ptr32(a)[9] * o
 ad = (ptr32(a)[0] + ptr32(a)[3] - 2) * v
 ae = ptr32(a)[4] * v - ad
 af = ptr32(a)[3]
 ab = ptr32(a)[7]
 ac = ptr32(a)[5] - 3
 z = ptr32(ag)[2] + ptr32(ag)[9]
 x = 0 - ptr32(a)[8]
 ak = z + v
 while z != ak:
  a = x
  if a < 0:
   a = 0
  if ac < a:
   a = ac
  d = x - a
  c = ai + ah + (16 - (d << 2))
  h = ptr8(c)[0] << 24 >> 24
  i = ptr8(c)[4] << 24 >> 24
  g = ptr8(c)[8] << 24 >> 24
  m = ptr8(c)[12] << 24 >> 24
  n = ptr8(c)[16] << 24 >> 24
  l = ptr8(c)[20] << 24 >> 24
  q = ptr8(c)[24] << 24 >> 24
  r = ptr8(c)[28] << 24 >> 24
  p = ptr8(32 + c)[0] << 24 >> 24
  if 0 < d:
   h = 0
   m = 0
   q = 0
  if d < 0:
   g = 0
   l = 0
   p = 0
  aa = ptr32(ag)[1] + ptr32(ag)[9] + o * a
  t = aj - o
  while 1:
   e = aa
   f = z
   c = s
   if not af:
    a = ptr8(e)[0]
    c = s
    if a:
     c = h * a + c
    e = e + o
    a = ptr8(e)[0]
    if a:
     c = i * a + c
    a = ptr8(e + o)[0]
    if a:
     c = g * a + c
    e = e + t
   a = ptr8(e)[0]
   b = s
   d = c
   if a:
    d = m * a + d
    b = h * a + b
   e = e + o
   a = ptr8(e)[0]
   c = b
   if a:
    d = n * a + d
    c = i * a + c
   a = ptr8(e + o)[0]
   if a:
    d = l * a + d
    c = g * a + c
   e = e + t
   u = z + ad
   while uint(f) < uint(u):
    b = ptr8(e)[0]
    k = s
    j = c
    a = d
    if b:
     a = q * b + a
     j = m * b + j
     k = h * b + k
    e = e + o
    b = ptr8(e)[0]
    c = k
    d = j
    if b:
     a = r * b + a
     d = n * b + d
     c = i * b + c
    b = ptr8(e + o)[0]
    if b:
     a = p * b + a
     d = l * b + d
     c = g * b + c
    e = e + t
    b = 0
    if a >= 0:
     if w < a:
      a = w
     b = int(uint(y * a) >> 24)
    ptr8(f)[0] = b
    f = f + v
   if ae:
    a = 0
    if d >= 0:
     if w < d:
      d = w
     a = int(uint(d * y) >> 24)
    ptr8(f)[0] = a
   z = z + o
   aa = ab * o + aa
   x = x + ab
   if x < ab or ac < x:
    break
 return 0

@micropython.viper
def _1_by_twos(a: int) -> int:
 b = c = 0
 ad = a << 2
 a = ptr32(ad)[0]
 ae = ptr32(ad)[9] & 3
 af = ptr32(ad)[3] + (ptr32(ad)[9] >> 2) * 84
 b = af + 52
 v = ptr32((ae << 3) + b)[0]
 t = ptr32((ae << 3) + b)[1]
 q = ptr32((ae << 2) + af)[0]
 e = ptr32(a)[10]
 ag = ptr32(a)[5] * e
 s = ptr32(a)[9] * e
 aa = ((ptr32(a)[0] + ptr32(a)[3] - 3 >> 1) + 1) * s
 ab = ptr32(a)[4] * s - aa
 ac = ptr32(a)[3]
 y = ptr32(a)[7]
 z = ptr32(a)[5] - 3
 w = ptr32(ad)[2] + ptr32(ad)[9]
 u = 0 - ptr32(a)[8]
 ah = w + s
 while w != ah:
  a = u
  if a < 0:
   a = 0
  if z < a:
   a = z
  c = u - a
  b = af + ae + (16 - (c << 2))
  j = ptr8(b)[0] << 24 >> 24
  l = ptr8(b)[4] << 24 >> 24
  i = ptr8(b)[8] << 24 >> 24
  h = ptr8(b)[12] << 24 >> 24
  k = ptr8(b)[16] << 24 >> 24
  g = ptr8(b)[20] << 24 >> 24
  n = ptr8(b)[24] << 24 >> 24
  o = ptr8(b)[28] << 24 >> 24
  m = ptr8(32 + b)[0] << 24 >> 24
  if 0 < c:
   j = 0
   h = 0
   n = 0
  if c < 0:
   i = 0
   g = 0
   m = 0
  x = ptr32(ad)[1] + ptr32(ad)[9] + e * a
  p = ag - e
  while 1:
   c = x
   f = w
   b = q
   if not ac:
    a = ptr8(c)[0]
    b = q
    if a:
     b = j * a + b
    c = e + c
    a = ptr8(c)[0]
    if a:
     b = l * a + b
    a = ptr8(e + c)[0]
    if a:
     b = i * a + b
    c = p + c
   r = w + aa
   while uint(f) < uint(r):
    d = ptr8(c)[0]
    a = b
    if d:
     a = h * d + a
    c = e + c
    b = ptr8(c)[0]
    if b:
     a = k * b + a
    b = ptr8(e + c)[0]
    if b:
     a = g * b + a
    c = p + c
    d = ptr8(c)[0]
    b = q
    if d:
     a = n * d + a
     b = j * d + b
    c = e + c
    d = ptr8(c)[0]
    if d:
     a = o * d + a
     b = l * d + b
    d = ptr8(e + c)[0]
    if d:
     a = m * d + a
     b = i * d + b
    c = p + c
    d = 0
    if a >= 0:
     if t < a:
      a = t
     d = int(uint(v * a) >> 24)
    ptr8(f)[0] = d
    f = f + s
   if ab:
    a = ptr8(c)[0]
    if a:
     b = h * a + b
    c = e + c
    a = ptr8(c)[0]
    if a:
     b = k * a + b
    a = ptr8(e + c)[0]
    if a:
     b = g * a + b
    a = 0
    if b >= 0:
     if t < b:
      b = t
     a = int(uint(v * b) >> 24)
    ptr8(f)[0] = a
   w = w + e
   x = y * e + x
   u = u + y
   if u < y or z < u:
    break
 return 0

@micropython.viper
def _2_one_pixel(a: int) -> int:
 b = c = 0
 k = a << 2
 a = ptr32(k)[3]
 l = ptr32(k)[4] + (ptr32(ptr32(k)[0])[10] + 3 & -4)
 i = ptr32(k)[7]
 n = 0
 o = ptr32(k)[6]
 while n < o:
  j = ptr32(k)[8] + n
  h = ptr32(k)[4]
  while h < l:
   d = ptr32(a)[0]
   g = ptr32(a)[1]
   f = ptr32(a)[2]
   e = ptr32(a)[3]
   a = 16 + a
   c = l
   while c < i:
    b = ptr32(c)[0] + h
    d = ptr8(b)[0] * (ptr8(a)[0] << 24 >> 24) + d
    g = ptr8(b)[1] * (ptr8(a)[1] << 24 >> 24) + g
    f = ptr8(b)[2] * (ptr8(a)[2] << 24 >> 24) + f
    e = ptr8(b)[3] * (ptr8(a)[3] << 24 >> 24) + e
    a = 4 + a
    c = 4 + c
   b = ptr32(k)[4] + ptr32(ptr32(k)[0])[10] - h
   c = 0
   if d >= 0:
    m = ptr32(a)[0]
    c = ptr32(a)[1]
    if c < d:
     d = c
    c = int(uint(d * m) >> 24)
   ptr8(j)[0] = c
   j = ptr32(k)[6] + j
   if 1 < b:
    c = 0
    if g >= 0:
     d = ptr32(a)[2]
     c = ptr32(a)[3]
     if c < g:
      g = c
     c = int(uint(g * d) >> 24)
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 2 < b:
    c = 0
    if f >= 0:
     d = ptr32(a)[4]
     c = ptr32(a)[5]
     if c < f:
      f = c
     c = int(uint(f * d) >> 24)
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 3 < b:
    b = 0
    if e >= 0:
     c = ptr32(a)[6]
     b = ptr32(a)[7]
     if b < e:
      e = b
     b = int(uint(e * c) >> 24)
    ptr8(j)[0] = b
    j = ptr32(k)[6] + j
   a = 32 + a
   h = h + 4
  n = n + 1
 return 0
