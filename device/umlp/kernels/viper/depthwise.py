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
 af = a << 2
 y = ptr32(af)[0]
 ag = ptr32(af)[9] & 3
 ah = ptr32(af)[3] + (ptr32(af)[9] >> 2) * 84
 b = ah + 52
 aa = ptr32((ag << 3) + b)[0]
 x = ptr32((ag << 3) + b)[1]
 t = ptr32((ag << 2) + ah)[0]
 o = ptr32(y)[10]
 u = ptr32(y)[5] * o
 w = ptr32(y)[9] * o
 ad = (ptr32(y)[0] + ptr32(y)[3] - 2) * w
 ae = ptr32(y)[4] * w
 ab = ptr32(af)[2] + ptr32(af)[9]
 z = 0 - ptr32(y)[8]
 ai = ab + w
 while ab != ai:
  b = z
  if b < 0:
   b = 0
  c = ptr32(y)[5] - 3
  if c < b:
   b = c
  d = z - b
  c = ah + ag + (16 - (d << 2))
  k = ptr8(c)[0] << 24 >> 24
  m = ptr8(c)[4] << 24 >> 24
  i = ptr8(c)[8] << 24 >> 24
  j = ptr8(c)[12] << 24 >> 24
  l = ptr8(c)[16] << 24 >> 24
  h = ptr8(c)[20] << 24 >> 24
  r = ptr8(c)[24] << 24 >> 24
  s = ptr8(c)[28] << 24 >> 24
  q = ptr8(32 + c)[0] << 24 >> 24
  if 0 < d:
   k = 0
   j = 0
   r = 0
  if d < 0:
   i = 0
   h = 0
   q = 0
  ac = ptr32(af)[1] + ptr32(af)[9] + o * b
  while 1:
   e = ac
   n = ab
   c = t
   b = t
   d = 2 - ptr32(y)[3]
   while 0 < d:
    a = ptr8(e)[0]
    g = t
    b = c
    if a:
     g = k * a + g
     b = j * a + b
    a = e + o
    f = ptr8(a)[0]
    c = g
    if f:
     c = m * f + c
     b = l * f + b
    a = ptr8(o + a)[0]
    if a:
     c = i * a + c
     b = h * a + b
    e = e + u
    d = d - 1
   v = n + ad
   while 1:
    a = ptr8(e)[0]
    p = t
    g = c
    d = b
    if a:
     p = k * a + p
     g = j * a + g
     d = r * a + d
    f = e + o
    a = ptr8(f)[0]
    c = p
    b = g
    if a:
     c = m * a + c
     b = l * a + b
     d = s * a + d
    a = ptr8(f + o)[0]
    if a:
     c = i * a + c
     b = h * a + b
     d = q * a + d
    a = 0
    if d >= 0:
     if x < d:
      d = x
     a = int(uint(d * aa) >> 24)
    ptr8(n)[0] = a
    e = e + u
    n = n + w
    if n == v:
     break
   if ae != ad:
    c = 0
    if b >= 0:
     if x < b:
      b = x
     c = int(uint(aa * b) >> 24)
    ptr8(n)[0] = c
   ab = ab + o
   ac = ptr32(y)[7] * o + ac
   z = ptr32(y)[7] + z
   if z < ptr32(y)[7] or ptr32(y)[5] - 3 < z:
    break
 return 0

@micropython.viper
def _1_by_twos(a: int) -> int:
 b = c = 0
 ac = a << 2
 v = ptr32(ac)[0]
 ad = ptr32(ac)[9] & 3
 ae = ptr32(ac)[3] + (ptr32(ac)[9] >> 2) * 84
 b = ae + 52
 x = ptr32((ad << 3) + b)[0]
 u = ptr32((ad << 3) + b)[1]
 r = ptr32((ad << 2) + ae)[0]
 e = ptr32(v)[10]
 k = ptr32(v)[5] * e
 t = ptr32(v)[9] * e
 aa = ((ptr32(v)[0] + ptr32(v)[3] - 3 >> 1) + 1) * t
 ab = ptr32(v)[4] * t
 y = ptr32(ac)[2] + ptr32(ac)[9]
 w = 0 - ptr32(v)[8]
 af = y + t
 while y != af:
  b = w
  if b < 0:
   b = 0
  a = ptr32(v)[5] - 3
  if a < b:
   b = a
  d = w - b
  a = ae + ad + (16 - (d << 2))
  h = ptr8(a)[0] << 24 >> 24
  i = ptr8(a)[4] << 24 >> 24
  g = ptr8(a)[8] << 24 >> 24
  m = ptr8(a)[12] << 24 >> 24
  n = ptr8(a)[16] << 24 >> 24
  l = ptr8(a)[20] << 24 >> 24
  p = ptr8(a)[24] << 24 >> 24
  q = ptr8(a)[28] << 24 >> 24
  o = ptr8(32 + a)[0] << 24 >> 24
  if 0 < d:
   h = 0
   m = 0
   p = 0
  if d < 0:
   g = 0
   l = 0
   o = 0
  z = ptr32(ac)[1] + ptr32(ac)[9] + e * b
  while 1:
   d = z
   j = y
   a = r
   b = 1 - ptr32(v)[3]
   while 0 < b:
    c = ptr8(d)[0]
    a = r
    if c:
     a = h * c + a
    c = d + e
    f = ptr8(c)[0]
    if f:
     a = i * f + a
    c = ptr8(e + c)[0]
    if c:
     a = g * c + a
    d = d + k
    b = b - 1
   s = j + aa
   while 1:
    c = ptr8(d)[0]
    b = a
    if c:
     b = m * c + b
    a = d + e
    c = ptr8(a)[0]
    if c:
     b = n * c + b
    a = ptr8(e + a)[0]
    if a:
     b = l * a + b
    d = d + k
    c = ptr8(d)[0]
    a = r
    if c:
     a = h * c + a
     b = p * c + b
    c = d + e
    f = ptr8(c)[0]
    if f:
     a = i * f + a
     b = q * f + b
    c = ptr8(e + c)[0]
    if c:
     a = g * c + a
     b = o * c + b
    c = 0
    if b >= 0:
     if u < b:
      b = u
     c = int(uint(x * b) >> 24)
    ptr8(j)[0] = c
    d = d + k
    j = j + t
    if j == s:
     break
   if ab != aa:
    b = ptr8(d)[0]
    if b:
     a = m * b + a
    b = d + e
    d = ptr8(b)[0]
    if d:
     a = n * d + a
    b = ptr8(e + b)[0]
    if b:
     a = l * b + a
    b = 0
    if a >= 0:
     if u < a:
      a = u
     b = int(uint(x * a) >> 24)
    ptr8(j)[0] = b
   y = y + e
   z = ptr32(v)[7] * e + z
   w = ptr32(v)[7] + w
   if w < ptr32(v)[7] or ptr32(v)[5] - 3 < w:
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
   f = ptr32(a)[1]
   e = ptr32(a)[2]
   g = ptr32(a)[3]
   a = 16 + a
   c = l
   while c < i:
    b = ptr32(c)[0] + h
    d = ptr8(b)[0] * (ptr8(a)[0] << 24 >> 24) + d
    f = ptr8(b)[1] * (ptr8(a)[1] << 24 >> 24) + f
    e = ptr8(b)[2] * (ptr8(a)[2] << 24 >> 24) + e
    g = ptr8(b)[3] * (ptr8(a)[3] << 24 >> 24) + g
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
    d = f
    c = 0
    if d >= 0:
     f = ptr32(a)[2]
     c = ptr32(a)[3]
     if c < d:
      d = c
     c = int(uint(d * f) >> 24)
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 2 < b:
    d = e
    c = 0
    if d >= 0:
     e = ptr32(a)[4]
     c = ptr32(a)[5]
     if c < d:
      d = c
     c = int(uint(d * e) >> 24)
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 3 < b:
    d = g
    b = 0
    if d >= 0:
     c = ptr32(a)[6]
     b = ptr32(a)[7]
     if b < d:
      d = b
     b = int(uint(d * c) >> 24)
    ptr8(j)[0] = b
    j = ptr32(k)[6] + j
   a = 32 + a
   h = h + 4
  n = n + 1
 return 0
