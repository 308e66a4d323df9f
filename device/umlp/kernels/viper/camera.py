# Generated from kernels/source/camera.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def scale_frame(a: int) -> int:
 b = c = 0
 d = ptr32(ptr32(a)[0])[4]
 c = ptr32(ptr32(a)[0])[0]
 e = ptr32(a)[1]
 while 1:
  if 3 & c:
   b = 0
   c = 0
  else:
   b = ptr32(c)[0]
   f = 0
   if b == ptr32(d)[2] or b == ptr32(d)[3]:
    b = 66
   elif b == ptr32(d)[6]:
    b = 2
   elif b == ptr32(d)[7]:
    b = 2 if ptr32(c)[1] == e else 0
    c = 8 + c
    break
   elif b == ptr32(d)[4] or b == ptr32(d)[5]:
    b = ptr32(c)[1] & 127
    f = 32 | b
    if f == 102:
     f = 4
    elif f == 104:
     f = 2
    elif f == 98:
     f = 1
    elif f == 105 or f == 108:
     f = 4
    elif f == 100:
     f = 8
    else:
     b = 66 if b == 1 else 0
     f = 1
    f = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(d)[5] else 0) * f
   else:
    b = 0
    c = 0
    break
   if ptr32(c)[2] != e:
    b = 0
   c = ptr32(c)[3] + f
  break
 if b != 66 and b != 98 or ptr32(a)[6] - 1 & c:
  a = -3
 else:
  b = ptr32(ptr32(a)[0])[1]
  f = ptr32(a)[2]
  while 1:
   if 3 & b:
    e = 0
    b = 0
   else:
    e = ptr32(b)[0]
    g = 0
    if e == ptr32(d)[2] or e == ptr32(d)[3]:
     e = 66
    elif e == ptr32(d)[6]:
     e = 2
    elif e == ptr32(d)[7]:
     e = 2 if ptr32(b)[1] == f else 0
     b = 8 + b
     break
    elif e == ptr32(d)[4] or e == ptr32(d)[5]:
     e = ptr32(b)[1] & 127
     g = e | 32
     if g == 102:
      g = 4
     elif g == 104:
      g = 2
     elif g == 98:
      g = 1
     elif g == 105 or g == 108:
      g = 4
     elif g == 100:
      g = 8
     else:
      e = 66 if e == 1 else 0
      g = 1
     g = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(d)[5] else 0) * g
    else:
     e = 0
     b = 0
     break
    if ptr32(b)[2] != f:
     e = 0
    b = ptr32(b)[3] + g
   break
  ptr32(76 + a)[0] = b
  if e != 66:
   a = -2
  else:
   f = 1 if ptr32(a)[4] == 3 else 0
   ptr32(60 + a)[0] = 65076255 if f else 132184095
   ptr32(64 + a)[0] = 58769436 if f else 100720668
   b = ptr32(a)[8]
   e = ptr32(a)[8] + ptr32(a)[9]
   while b < e:
    d = ptr32(b)[1]
    ptr32(68 + a)[0] = ptr32(b)[0] + c
    ptr32(72 + a)[0] = d
    if not ptr32(a)[4]:
     _0_luma_row(a >> 2)
    elif ptr32(a)[4] == 1:
     _1_rgb888_row(a >> 2)
    elif ptr32(a)[4] == 2:
     _2_yuyv_row(a >> 2)
    elif 32 >= ptr32(a)[13]:
     if f:
      _3_big_endian_row(a >> 2)
     else:
      _4_little_endian_row(a >> 2)
    elif f:
     _5_tiled_big_endian_row(a >> 2)
    else:
     _6_tiled_little_endian_row(a >> 2)
    b = 8 + b
   a = 0
 return a

@micropython.viper
def _0_luma_row(a: int) -> int:
 b = c = 0
 g = a << 2
 k = 2097152
 j = ptr32(g)[19]
 l = ptr32(g)[12] + ((ptr32(g)[18] & 1) << 3)
 i = ptr32(g)[10]
 m = ptr32(g)[10] + ptr32(g)[11]
 while i < m:
  h = ptr32(i)[1]
  e = ptr32(g)[17] + ptr32(i)[0]
  f = ptr32(g)[18]
  n = 0
  while 1:
   b = 0
   c = ptr32(g)[5]
   while 1:
    a = e
    d = h * c + e
    while 1:
     b = ptr8(a)[0] + b
     a = a + c
     if a == d:
      break
    e = ptr32(g)[7] + e
    f = f - 1
    if not f:
     d = b
     c = b
     n = 1
     break
   if n:
    break
   break
  f = ptr32(((h & 1) << 2) + l)[0]
  if 64 < ptr32(g)[13]:
   a = ptr32(g)[18] * h
   e = d * f + k >> 22
   while (a >> 1) + d < e * a:
    e = e - 1
   d = f * c + k >> 22
   while (a >> 1) + c < d * a:
    d = d - 1
   c = f * b + k >> 22
   while (a >> 1) + b < c * a:
    c = c - 1
  else:
   e = d * f + k >> 22
   d = f * c + k >> 22
   c = f * b + k >> 22
  if ptr32(g)[3]:
   ptr8(j)[0] = e
   ptr8(j + 1)[0] = d
   ptr8(j + 2)[0] = c
   j = j + 3
  else:
   ptr8(j)[0] = e * 19595 + d * 38470 + 7471 * c + 32768 >> 16
   j = j + 1
  i = i + 8
 ptr32(g + 76)[0] = j
 return 0

@micropython.viper
def _1_rgb888_row(a: int) -> int:
 b = c = 0
 h = a << 2
 l = 2097152
 k = ptr32(h)[19]
 m = ptr32(h)[12] + ((ptr32(h)[18] & 1) << 3)
 j = ptr32(h)[10]
 n = ptr32(h)[10] + ptr32(h)[11]
 while j < n:
  i = ptr32(j)[1]
  f = ptr32(h)[17] + ptr32(j)[0]
  g = ptr32(h)[18]
  o = 0
  while 1:
   c = 0
   b = 0
   d = 0
   while 1:
    a = f
    e = i * 3 + f
    while 1:
     c = ptr8(a)[0] + c
     b = ptr8(a)[1] + b
     d = ptr8(a)[2] + d
     a = 3 + a
     if a == e:
      break
    f = ptr32(h)[7] + f
    g = g - 1
    if not g:
     o = 1
     break
   if o:
    break
   break
  f = ptr32(((i & 1) << 2) + m)[0]
  if 64 < ptr32(h)[13]:
   a = ptr32(h)[18] * i
   e = f * c + l >> 22
   while (a >> 1) + c < e * a:
    e = e - 1
   c = f * b + l >> 22
   while (a >> 1) + b < c * a:
    c = c - 1
   b = d * f + l >> 22
   while (a >> 1) + d < b * a:
    b = b - 1
  else:
   e = f * c + l >> 22
   c = f * b + l >> 22
   b = d * f + l >> 22
  if ptr32(h)[3]:
   ptr8(k)[0] = e
   ptr8(k + 1)[0] = c
   ptr8(k + 2)[0] = b
   k = k + 3
  else:
   ptr8(k)[0] = e * 19595 + 38470 * c + 7471 * b + 32768 >> 16
   k = k + 1
  j = j + 8
 ptr32(h + 76)[0] = k
 return 0

@micropython.viper
def _2_yuyv_row(a: int) -> int:
 b = c = 0
 l = a << 2
 p = 2097152
 o = ptr32(l)[19]
 q = ptr32(l)[12] + ((ptr32(l)[18] & 1) << 3)
 n = ptr32(l)[10]
 r = ptr32(l)[10] + ptr32(l)[11]
 while n < r:
  m = ptr32(n)[1]
  j = ptr32(l)[17] + ptr32(n)[0]
  k = ptr32(l)[18]
  s = 0
  while 1:
   h = 0
   g = 0
   f = 0
   while 1:
    d = j
    i = (m << 1) + j
    while 1:
     a = d & -4
     b = (ptr8(d)[0] << 8) + 128
     e = ptr8(a)[1] - 128
     a = ptr8(a)[3] - 128
     c = 359 * a + b >> 8
     if c >> 8:
      c = int(uint((-1 ^ c) >> 31) >> 24)
     a = b - e * 88 - 183 * a >> 8
     if a >> 8:
      a = int(uint((-1 ^ a) >> 31) >> 24)
     b = e * 454 + b >> 8
     if b >> 8:
      b = int(uint((-1 ^ b) >> 31) >> 24)
     h = h + c
     g = g + a
     f = f + b
     d = d + 2
     if d == i:
      break
    j = ptr32(l)[7] + j
    k = k - 1
    if not k:
     s = 1
     break
   if s:
    break
   break
  c = ptr32(((m & 1) << 2) + q)[0]
  if 64 < ptr32(l)[13]:
   a = ptr32(l)[18] * m
   b = h * c + p >> 22
   while (a >> 1) + h < b * a:
    b = b - 1
   d = g * c + p >> 22
   while (a >> 1) + g < d * a:
    d = d - 1
   c = f * c + p >> 22
   while (a >> 1) + f < c * a:
    c = c - 1
  else:
   b = h * c + p >> 22
   d = g * c + p >> 22
   c = f * c + p >> 22
  if ptr32(l)[3]:
   ptr8(o)[0] = b
   ptr8(o + 1)[0] = d
   ptr8(o + 2)[0] = c
   o = o + 3
  else:
   ptr8(o)[0] = 19595 * b + d * 38470 + 7471 * c + 32768 >> 16
   o = o + 1
  n = n + 8
 ptr32(l + 76)[0] = o
 return 0

@micropython.viper
def _3_big_endian_row(a: int) -> int:
 b = c = 0
 j = a << 2
 n = 2097152
 m = ptr32(j)[19]
 o = ptr32(j)[12] + ((ptr32(j)[18] & 1) << 3)
 l = ptr32(j)[10]
 p = ptr32(j)[10] + ptr32(j)[11]
 while l < p:
  k = ptr32(l)[1]
  h = ptr32(j)[17] + ptr32(l)[0]
  i = ptr32(j)[18]
  g = ptr32(j)[15]
  f = ptr32(j)[16]
  d = 0
  c = 0
  while 1:
   b = h
   e = (k << 1) + h
   while 1:
    a = ptr16(b)[0]
    a = a << 13 | a >> 3
    d = (g & a) + d
    c = (f & a) + c
    b = 2 + b
    if b == e:
     break
   h = ptr32(j)[7] + h
   i = i - 1
   if not i:
    break
  f = ((d & 1023) << 3) + (c >> 2 & 255)
  a = ((d >> 10 & 2047) << 2) + (c >> 14 & 127)
  e = ((d >> 21 & 1023) << 3) + (c >> 23 & 255)
  g = ptr32(((k & 1) << 2) + o)[0]
  if 64 < ptr32(j)[13]:
   b = ptr32(j)[18] * k
   d = f * g + n >> 22
   while (b >> 1) + f < d * b:
    d = d - 1
   c = g * a + n >> 22
   while (b >> 1) + a < c * b:
    c = c - 1
   a = e * g + n >> 22
   while (b >> 1) + e < a * b:
    a = a - 1
  else:
   d = f * g + n >> 22
   c = g * a + n >> 22
   a = e * g + n >> 22
  if ptr32(j)[3]:
   ptr8(m)[0] = d
   ptr8(m + 1)[0] = c
   ptr8(m + 2)[0] = a
   m = m + 3
  else:
   ptr8(m)[0] = d * 19595 + 38470 * c + 7471 * a + 32768 >> 16
   m = m + 1
  l = l + 8
 ptr32(j + 76)[0] = m
 return 0

@micropython.viper
def _4_little_endian_row(a: int) -> int:
 b = c = 0
 j = a << 2
 n = 2097152
 m = ptr32(j)[19]
 o = ptr32(j)[12] + ((ptr32(j)[18] & 1) << 3)
 l = ptr32(j)[10]
 p = ptr32(j)[10] + ptr32(j)[11]
 while l < p:
  k = ptr32(l)[1]
  h = ptr32(j)[17] + ptr32(l)[0]
  i = ptr32(j)[18]
  g = ptr32(j)[15]
  f = ptr32(j)[16]
  d = 0
  c = 0
  while 1:
   b = h
   e = (k << 1) + h
   while 1:
    a = ptr16(b)[0]
    a = a << 16 | a
    d = (g & a) + d
    c = (f & a) + c
    b = 2 + b
    if b == e:
     break
   h = ptr32(j)[7] + h
   i = i - 1
   if not i:
    break
  f = ((d >> 11 & 1023) << 3) + (c >> 13 & 255)
  a = (int(uint(d) >> 21) << 2) + int(uint(c) >> 25)
  e = ((d & 1023) << 3) + (c >> 2 & 255)
  g = ptr32(((k & 1) << 2) + o)[0]
  if 64 < ptr32(j)[13]:
   b = ptr32(j)[18] * k
   d = f * g + n >> 22
   while (b >> 1) + f < d * b:
    d = d - 1
   c = g * a + n >> 22
   while (b >> 1) + a < c * b:
    c = c - 1
   a = e * g + n >> 22
   while (b >> 1) + e < a * b:
    a = a - 1
  else:
   d = f * g + n >> 22
   c = g * a + n >> 22
   a = e * g + n >> 22
  if ptr32(j)[3]:
   ptr8(m)[0] = d
   ptr8(m + 1)[0] = c
   ptr8(m + 2)[0] = a
   m = m + 3
  else:
   ptr8(m)[0] = d * 19595 + 38470 * c + 7471 * a + 32768 >> 16
   m = m + 1
  l = l + 8
 ptr32(j + 76)[0] = m
 return 0

@micropython.viper
def _5_tiled_big_endian_row(a: int) -> int:
 b = c = 0
 k = a << 2
 v = 2097152
 u = ptr32(k)[19]
 w = ptr32(k)[12] + ((ptr32(k)[18] & 1) << 3)
 t = ptr32(k)[10]
 x = ptr32(k)[10] + ptr32(k)[11]
 while t < x:
  p = ptr32(t)[1]
  r = ptr32(k)[17] + ptr32(t)[0]
  s = ptr32(k)[18]
  o = 0
  n = 0
  m = 0
  while s:
   q = s
   b = ptr32(k)[14]
   if b < q:
    q = b
   l = 0
   while l < p:
    j = p - l
    if 32 < j:
     j = 32
    h = (l << 1) + r
    i = q
    g = ptr32(k)[15]
    f = ptr32(k)[16]
    d = 0
    c = 0
    while 1:
     b = h
     e = (j << 1) + h
     while 1:
      a = ptr16(b)[0]
      a = a << 13 | a >> 3
      d = (g & a) + d
      c = (f & a) + c
      b = 2 + b
      if b == e:
       break
     h = ptr32(k)[7] + h
     i = i - 1
     if not i:
      break
    o = ((d & 1023) << 3) + (c >> 2 & 255) + o
    n = ((d >> 10 & 2047) << 2) + (c >> 14 & 127) + n
    m = ((d >> 21 & 1023) << 3) + (c >> 23 & 255) + m
    l = l + 32
   r = ptr32(k)[7] * q + r
   s = s - q
  a = ptr32(((p & 1) << 2) + w)[0]
  if 64 < ptr32(k)[13]:
   b = ptr32(k)[18] * p
   d = o * a + v >> 22
   while (b >> 1) + o < d * b:
    d = d - 1
   c = n * a + v >> 22
   while (b >> 1) + n < c * b:
    c = c - 1
   a = m * a + v >> 22
   while (b >> 1) + m < a * b:
    a = a - 1
  else:
   d = o * a + v >> 22
   c = n * a + v >> 22
   a = m * a + v >> 22
  if ptr32(k)[3]:
   ptr8(u)[0] = d
   ptr8(u + 1)[0] = c
   ptr8(u + 2)[0] = a
   u = u + 3
  else:
   ptr8(u)[0] = d * 19595 + 38470 * c + 7471 * a + 32768 >> 16
   u = u + 1
  t = t + 8
 ptr32(k + 76)[0] = u
 return 0

@micropython.viper
def _6_tiled_little_endian_row(a: int) -> int:
 b = c = 0
 k = a << 2
 v = 2097152
 u = ptr32(k)[19]
 w = ptr32(k)[12] + ((ptr32(k)[18] & 1) << 3)
 t = ptr32(k)[10]
 x = ptr32(k)[10] + ptr32(k)[11]
 while t < x:
  p = ptr32(t)[1]
  r = ptr32(k)[17] + ptr32(t)[0]
  s = ptr32(k)[18]
  o = 0
  n = 0
  m = 0
  while s:
   q = s
   b = ptr32(k)[14]
   if b < q:
    q = b
   l = 0
   while l < p:
    j = p - l
    if 32 < j:
     j = 32
    h = (l << 1) + r
    i = q
    g = ptr32(k)[15]
    f = ptr32(k)[16]
    d = 0
    c = 0
    while 1:
     b = h
     e = (j << 1) + h
     while 1:
      a = ptr16(b)[0]
      a = a << 16 | a
      d = (g & a) + d
      c = (f & a) + c
      b = 2 + b
      if b == e:
       break
     h = ptr32(k)[7] + h
     i = i - 1
     if not i:
      break
    o = ((d >> 11 & 1023) << 3) + (c >> 13 & 255) + o
    n = (int(uint(d) >> 21) << 2) + int(uint(c) >> 25) + n
    m = ((d & 1023) << 3) + (c >> 2 & 255) + m
    l = l + 32
   r = ptr32(k)[7] * q + r
   s = s - q
  a = ptr32(((p & 1) << 2) + w)[0]
  if 64 < ptr32(k)[13]:
   b = ptr32(k)[18] * p
   d = o * a + v >> 22
   while (b >> 1) + o < d * b:
    d = d - 1
   c = n * a + v >> 22
   while (b >> 1) + n < c * b:
    c = c - 1
   a = m * a + v >> 22
   while (b >> 1) + m < a * b:
    a = a - 1
  else:
   d = o * a + v >> 22
   c = n * a + v >> 22
   a = m * a + v >> 22
  if ptr32(k)[3]:
   ptr8(u)[0] = d
   ptr8(u + 1)[0] = c
   ptr8(u + 2)[0] = a
   u = u + 3
  else:
   ptr8(u)[0] = d * 19595 + 38470 * c + 7471 * a + 32768 >> 16
   u = u + 1
  t = t + 8
 ptr32(k + 76)[0] = u
 return 0
