# Generated from kernels/source/mel.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def begin(a: int) -> int:
 b = c = 0
 c = a
 e = ptr32(c)[0]
 a = ptr32(c)[2]
 ptr32(68 + a)[0] = 0
 ptr32(72 + a)[0] = 0
 ptr32(76 + a)[0] = 0
 ptr32(88 + a)[0] = 0
 b = ptr32(e)[0]
 f = ptr32(a)[11]
 d = ptr32(e)[4]
 if 3 & b:
  b = 0
 else:
  if ptr32(b)[0] != ptr32(d)[4] and ptr32(b)[0] != ptr32(d)[5]:
   b = 0
  elif ptr32(b)[1] & 127 != 104 or ptr32(b)[2] != f:
   b = 0
  else:
   b = ptr32(b)[3] + ((int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(d)[5] else 0) << 1)
 if b:
  if (ptr16((ptr32(a)[10] << 1) + b)[0] << 16 >> 16) + (ptr16((ptr32(a)[10] << 1) + b)[1] << 16 >> 16 << 15) == ptr32(a)[12]:
   c = ptr32(c)[3]
   d = ptr32(a)[10]
   a = 0
   while a < d:
    ptr16((a << 1) + c)[0] = ptr16((a << 1) + b)[0]
    a = 1 + a
   ptr32(e + 8)[0] = 1
   return 0
 ptr32(68 + a)[0] = ptr32(a)[9]
 ptr32(a)[0] = 0
 return ptr32(c)[4]

@micropython.viper
def listen(a: int) -> int:
 b = c = 0
 e = a
 af = 0
 ag = 0
 ah = 0
 ai = 0
 aj = 0
 ak = 0
 al = 0
 am = 0
 an = 0
 ao = 0
 ap = 0
 i = int(32640) << 16
 j = 8388607
 p = 8388608
 o = 1048575
 n = 4194303
 q = int(16384) << 16
 z = -1048576
 af = 1
 if af:
  f = ptr32(e)[0]
  k = ptr32(e)[1]
 if af:
  if not ptr32(k)[17]:
   ag = 1
  else:
   ah = 1
 if ag:
  a = 0
 if ah:
  a = ptr32(f)[0]
  b = ptr32(e)[3]
  h = ptr32(k)[2]
  m = ptr32(f)[4]
  g = b
  if not b and not 3 & a:
   g = ptr32(a)[1] if ptr32(a)[0] == ptr32(m)[7] else ptr32(a)[2]
  while 1:
   if 3 & a:
    c = 0
    d = 0
    a = 0
   else:
    c = ptr32(a)[0]
    l = 0
    if c == ptr32(m)[2] or c == ptr32(m)[3]:
     c = 66
     d = 1
    elif c == ptr32(m)[6]:
     c = 2
     d = 4
    elif c == ptr32(m)[7]:
     c = 2 if ptr32(a)[1] == g else 0
     d = 4
     a = 8 + a
     break
    elif c == ptr32(m)[4] or c == ptr32(m)[5]:
     c = ptr32(a)[1] & 127
     d = 32 | c
     if d == 102:
      d = 4
     elif d == 104:
      d = 2
     elif d == 98:
      d = 1
     elif d == 105 or d == 108:
      d = 4
     elif d == 100:
      d = 8
     else:
      c = 66 if c == 1 else 0
      d = 1
     l = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(m)[5] else 0) * d
    else:
     c = 0
     d = 0
     a = 0
     break
    if ptr32(a)[2] != g:
     c = 0
    a = ptr32(a)[3] + l
   break
  if b or not c:
   pass
  elif not h:
   c = 0 if d == 1 else c
  else:
   b = h >> 3
   g = g * d
   if c == 2 or b - 1 & g or 1 & a and 1 < b:
    c = 0
    d = 0
    a = 0
    g = 0
   elif b == 1:
    c = 66
    d = 1
   else:
    c = 104
    d = b
    a = a + b - 2
    g = g >> (b >> 1)
 if ah:
  if not c:
   ai = 1
  else:
   aj = 1
 if ai:
  a = -3 if not ptr32(e)[3] else -1
 if aj:
  if ptr32(e)[3] == 1:
   h = 0
  else:
   h = ptr32(k)[0]
   if g < h:
    h = g
  b = ptr32(k)[20]
  m = g - h
  if m < b:
   b = m
  ptr32(k + 80)[0] = ptr32(k)[20] - b
  h = h + b
  ptr32(k)[0] = h
  u = ptr32(e)[2] + (ptr32(k)[4] << 3) - (ptr32(k)[3] << 1)
  a = d * h + a
  l = g - h
  b = ptr32(k)[17]
  if b < l:
   l = b
  b = ptr32(k)[3] - ptr32(k)[18]
  if b < l:
   l = b
 if aj:
  if c == 104 and ptr32(k)[13] and not ptr32(k)[21]:
   ak = 1
  else:
   al = 1
 if ak:
  c = 0 - ptr32(k)[18]
  if c < 0:
   c = 0
  if l < c:
   c = l
  a = d * c + a
  b = (ptr32(k)[18] + c << 1) + u
  m = l - c
  while m >= 4:
   c = ptr16(a)[0] << 16 >> 16
   a = d + a
   ptr16(b)[0] = c - (32767 + c >> 31)
   c = ptr16(a)[0] << 16 >> 16
   a = d + a
   ptr16(2 + b)[0] = c - (32767 + c >> 31)
   c = ptr16(a)[0] << 16 >> 16
   a = d + a
   ptr16(4 + b)[0] = c - (32767 + c >> 31)
   c = ptr16(a)[0] << 16 >> 16
   a = d + a
   ptr16(6 + b)[0] = c - (32767 + c >> 31)
   b = 8 + b
   m = m - 4
  while m >= 1:
   c = ptr16(a)[0] << 16 >> 16
   a = d + a
   ptr16(b)[0] = c - (32767 + c >> 31)
   b = 2 + b
   m = m - 1
  ptr32(k + 72)[0] = ptr32(k)[18] + l
  ptr32(k + 68)[0] = ptr32(k)[17] - l
 if al:
  ad = ptr32(f)[4]
  r = ptr32(k)[18]
  s = ptr32(k)[21]
  ab = ptr32(k)[22]
  y = ptr32(k)[14]
  v = ptr16(k + 64)[0]
  x = ptr16(k + 66)[0] << 16 >> 16
  t = d * l + a
  w = ptr32(k)[15] >> 8
  aa = ptr8(k + 60)[0] - 128
 if al:
  while a != t:
   m = a
   b = c
   while 1:
    if b == 104:
     m = ptr16(m)[0] << 16 >> 16
     b = 0
    else:
     if b == 2:
      b = ptr32(m)[0]
      if 1 & b:
       m = b >> 1
       b = 0
       break
      if 3 & b == 2:
       b = 3
      elif ptr32(b)[0] == ptr32(ad)[8]:
       m = 4 + b
       b = 102
      elif ptr32(b)[0] == ptr32(ad)[9]:
       m = (ptr32(ad)[10] >> 1) + b
       b = 100
      else:
       m = 0
       b = 2048
       break
     if b == 102 or b == 3:
      m = ptr32(m)[0]
      if b == 3:
       b = m + i & -4
       m = b >> 2 & ptr32(ad)[14] >> 1 | b
      while 1:
       b = m & j
       ac = m >> 23 & 255
       if uint(ac - 1) < uint(254):
        b = p + b
       elif not ac:
        ac = 1
       elif not b:
        b = 1
        ac = 1024
       else:
        m = 0
        b = 2048
        break
       m = 0 - b if m < 0 else b
       b = ac - 150
       break
     elif b == 100:
      b = ptr32(m)[1]
      ac = ptr32(m)[0]
      m = (o & b) << 10 | int(uint(ac) >> 22)
      ae = ac & n
      ac = b >> 20 & 2047
      if ac == 2047 and m | ae:
       m = 0
       b = 2048
      else:
       if ac:
        m = m + q
       if b < 0:
        m = 0 - m - 1 if ae else 0 - m
       b = ac - 1053
     else:
      if b == 66:
       m = ptr8(m)[0]
       b = 0
      elif b == 98:
       m = ptr8(m)[0] << 24 >> 24
       b = 0
      elif b == 72:
       m = ptr16(m)[0]
       b = 0
      else:
       m = ptr32(m)[0]
       if m < 0 and not 32 & b:
        m = int(uint(m) >> 1)
        b = 1
       else:
        b = 0
    break
   if b == 2048:
    b = 0
    m = 0
   else:
    b = aa + b
    if b < 0:
     b = 0 - b
     if 31 < b:
      b = 31
     b = m >> b
    elif 30 >= b and uint((m >> 30 - b) + 1) < uint(2):
     b = m << b
    elif not m:
     b = 0
    else:
     b = 1073741823 if 0 < m else int(-16384) << 16
    m = 1
   if not m:
    break
   a = d + a
   m = b
   if m < 0:
    m = 0 - m
   if m >= s:
    b = b - y
    if uint(v) < uint(b):
     if b != -1:
      ab = ab + 1
     b = 0 if b < 0 else v
    m = r
    if m < 0:
     m = 0
    ptr16((m << 1) + u)[0] = (w * b >> 15) + x
    r = r + 1
    s = 0
 if al:
  if a == t:
   ptr32(k + 68)[0] = ptr32(k)[17] - (r - ptr32(k)[18])
   ptr32(k + 72)[0] = r
   ptr32(k + 84)[0] = s
   ptr32(k + 88)[0] = ab
  if a != t:
   a = -4 if not ptr32(e)[3] else -1
   af = 0
   ah = 0
   aj = 0
   al = 0
 if aj:
  h = h + l
  ptr32(k)[0] = h
  ptr32(k + 4)[0] = g - h
  ptr32(f + 8)[0] = (ptr32(k)[22] << 1) + 1
 if aj:
  if ptr32(k)[18] == ptr32(k)[3]:
   am = 1
  else:
   an = 1
 if am:
  y = ptr32(e)[1]
  u = ptr32(e)[2] + (ptr32(y)[4] << 3) - (ptr32(y)[3] << 1)
  ab = ptr32(y)[3] - ptr32(y)[8]
  v = (ptr32(y)[3] << 1) + u
  c = v
  d = (ptr32(y)[8] << 1) + u
  b = ab
  if not (d | c) & 3:
   while b >= 4:
    a = ptr32(d)[1]
    ptr32(c)[0] = ptr32(d)[0]
    ptr32(4 + c)[0] = a
    d = d + 8
    c = 8 + c
    b = b - 4
  a = 0
  while a < b:
   ptr16((a << 1) + c)[0] = ptr16((a << 1) + d)[0]
   a = 1 + a
  w = y + 12
  aa = ptr32(e)[5] + (ptr32(y)[19] << 1)
 if am:
  if uint(ptr32(y)[19]) < uint(ptr32(y)[10]):
   ao = 1
  else:
   ap = 1
 if ao:
  h = ptr32(e)[4]
  r = ptr32(e)[2]
  c = h
  k = r
  b = 0
  m = ptr32(w)[0] >> 1
  g = 2
  d = u + 2
  ptr32(k)[0] = 0
  k = k + 4
  e = 2
  while 0 < e:
   while m >= 4:
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k)[0] = a
    b = a >> 31 ^ a | b
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k + 4)[0] = a
    b = a >> 31 ^ a | b
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k + 8)[0] = a
    b = a >> 31 ^ a | b
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k + 12)[0] = a
    b = a >> 31 ^ a | b
    k = k + 16
    m = m - 4
   while m >= 1:
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k)[0] = a
    b = a >> 31 ^ a | b
    k = k + 4
    m = m - 1
   m = ptr32(w)[0] - 1 >> 1
   g = -2
   c = c - (4 - ((ptr32(w)[0] & 1) << 1))
   e = e - 1
  c = (ptr32(w)[1] << 3) + r
  while k != c:
   ptr32(k)[0] = 0
   k = k + 4
  d = 32
  a = int(uint(b) >> 16)
  if a:
   b = a
   d = 16
  a = int(uint(b) >> 8)
  if a:
   b = a
   d = d - 8
  a = int(uint(b) >> 4)
  if a:
   b = a
   d = d - 4
  a = int(uint(b) >> 2)
  if a:
   b = a
   d = d - 2
  a = int(uint(b) >> 1)
  if a:
   b = a
   d = d - 1
  x = 17 - (d - b)
  if x < 0:
   x = 0
  a = r
  while a < c:
   k = ptr32(a)[1]
   b = ptr32(a)[2]
   d = ptr32(a)[3]
   ptr32(a)[0] = ptr32(a)[0] >> x
   ptr32(4 + a)[0] = k >> x
   ptr32(8 + a)[0] = b >> x
   ptr32(12 + a)[0] = d >> x
   a = 16 + a
  t = (ptr32(w)[0] & -2) + h
  a = ptr32(w)[1]
  s = (a << 3) + r
  m = a << 1
  q = 12
 if ao:
  while 8 < m:
   a = r
   while a != s:
    c = t
    p = m + a
    while a != p:
     b = m + a
     d = m + b
     k = d + m
     l = ptr32(a)[0]
     h = ptr32(d)[0]
     e = ptr32(b)[0]
     g = ptr32(k)[0]
     j = l + h
     f = e + g
     ptr32(a)[0] = j + f + 2 >> 2
     j = j - f
     l = l - h
     g = e - g
     i = ptr32(a)[1]
     e = ptr32(d)[1]
     f = ptr32(b)[1]
     h = ptr32(k)[1]
     o = i + e
     n = f + h
     ptr32(4 + a)[0] = o + n + 2 >> 2
     n = o - n
     e = i - e
     h = f - h
     i = ptr16(c)[0] << 16 >> 16
     f = ptr16(c)[1] << 16 >> 16
     ptr32(b)[0] = j * i + n * f + 16384 >> 15
     ptr32(4 + b)[0] = n * i - j * f + 16384 >> 15
     f = l + h
     i = e - g
     j = ptr16(c)[2] << 16 >> 16
     b = ptr16(c)[3] << 16 >> 16
     ptr32(d)[0] = f * j + i * b + 16384 >> 15
     ptr32(d + 4)[0] = i * j - f * b + 16384 >> 15
     b = l - h
     e = e + g
     g = ptr16(c)[4] << 16 >> 16
     d = ptr16(c)[5] << 16 >> 16
     ptr32(k)[0] = g * b + e * d + 16384 >> 15
     ptr32(k + 4)[0] = e * g - d * b + 16384 >> 15
     a = 8 + a
     c = q + c
    a = m * 3 + a
   m = m >> 2
   q = q << 2
 if ao:
  if m == 8:
   a = r
   while a < s:
    d = 8 + a
    c = d + 8
    b = 8 + c
    e = ptr32(a)[0]
    g = ptr32(c)[0]
    m = ptr32(d)[0]
    k = ptr32(b)[0]
    j = e + g
    f = m + k
    ptr32(a)[0] = j + f
    e = e - g
    k = m - k
    n = ptr32(a)[1]
    m = ptr32(c)[1]
    i = ptr32(d)[1]
    g = ptr32(b)[1]
    l = n + m
    h = i + g
    ptr32(4 + a)[0] = l + h
    m = n - m
    g = i - g
    ptr32(d)[0] = j - f
    ptr32(d + 4)[0] = l - h
    ptr32(c)[0] = e + g
    ptr32(4 + c)[0] = m - k
    ptr32(b)[0] = e - g
    ptr32(4 + b)[0] = m + k
    a = 32 + a
  else:
   a = r
   while a < s:
    d = ptr32(a)[0]
    c = ptr32(a)[2]
    ptr32(a)[0] = d + c
    ptr32(8 + a)[0] = d - c
    d = ptr32(a)[1]
    c = ptr32(a)[3]
    ptr32(4 + a)[0] = d + c
    ptr32(12 + a)[0] = d - c
    a = 16 + a
  k = ptr32(w)[1] * 3 + t
  j = (ptr32(w)[1] << 1) + k
  a = ptr32(w)[1]
  b = j
  i = (a << 3) - 8
  n = b + a
 if ao:
  while b != n:
   m = ((ptr16(b)[0] ^ -1) & i) + r
   g = (ptr16(b)[1] & i) + r
   b = 2 + b
   a = ptr32(g)[0]
   c = ptr32(m)[0]
   f = a + c
   e = c - a
   c = ptr32(g)[1]
   a = ptr32(m)[1]
   h = c - a
   c = c + a
   d = ptr16(k)[0]
   a = ptr16(k)[1]
   k = k + 4
   l = d * c + e * a >> 12
   e = e * d - c * a >> 12
   d = f + l
   c = h + e
   d = d >> 31 ^ d
   c = c >> 31 ^ c
   a = d - c
   a = a >> 31 & a
   d = d - a
   a = c + a
   c = (a << 1) + a
   a = (d << 2) + d - (c << 2)
   ptr32(g)[0] = ((c << 1) - (a >> 31 & a) + 31 >> 5) + d
   d = f - l
   c = h - e
   d = d >> 31 ^ d
   c = c >> 31 ^ c
   a = d - c
   a = a >> 31 & a
   d = d - a
   a = c + a
   c = (a << 1) + a
   a = (d << 2) + d - (c << 2)
   ptr32(m)[0] = ((c << 1) - (a >> 31 & a) + 31 >> 5) + d
  p = ptr32(w)[1] + j + 2
  h = (ptr32(w)[2] << 1) + p + 4
  i = (ptr32(w)[1] << 3) - 8
  o = 0
  f = ptr32(w)[1] >> 1
  a = ptr16(p)[0] + 1
  c = ptr32(w)[1]
  if c < a:
   a = c
  n = 1
  q = ptr32(w)[2] + 2
 if ao:
  while n < q:
   l = ptr16((n << 1) + p)[0] + a
   c = ptr32(w)[1]
   if c < l:
    l = c
   b = 0
   d = 0
   while a != l:
    c = 1 if a >= f else 0
    if c:
     m = j - (f << 1)
     k = l
    else:
     k = l
     if f < k:
      k = f
     m = j
    e = r + 8 if c else r
    g = i - 8
    while a != k:
     c = ptr32((ptr16((a << 1) + m)[0] & g) + e)[0]
     b = b + c
     d = ptr8(h + a)[0] * c + d
     a = 1 + a
   if 1 < n:
    m = (b << 8) + o - d
    k = 32
    b = m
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
     c = z
    else:
     b = int(uint(m << c) >> 16) & 32767
     c = ((31 - c + x << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5)) * 22713 + 16384 >> 15
    c = ptr32(w)[4] + c
    b = ptr32(w)[3]
    if c < b:
     c = b
    if 32767 < c:
     c = 32767
    ptr16(aa)[0] = c
    aa = aa + 2
   o = d
   n = n + 1
 if am:
  c = ab
  if not (u | v) & 3:
   while c >= 4:
    a = ptr32(v)[1]
    ptr32(u)[0] = ptr32(v)[0]
    ptr32(u + 4)[0] = a
    v = v + 8
    u = u + 8
    c = c - 4
  a = 0
  while a < c:
   ptr16((a << 1) + u)[0] = ptr16((a << 1) + v)[0]
   a = 1 + a
  ptr32(y + 76)[0] = ptr32(y)[19] + ptr32(y)[5]
  ptr32(y + 72)[0] = ab
 if aj:
  a = 0
 return a
