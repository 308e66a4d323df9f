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
 l = a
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
 e = int(32640) << 16
 n = 8388607
 p = 8388608
 o = 1048575
 m = 4194303
 q = int(16384) << 16
 z = -1048576
 af = 1
 if af:
  i = ptr32(l)[0]
  g = ptr32(l)[1]
 if af:
  if not ptr32(g)[17]:
   ag = 1
  else:
   ah = 1
 if ag:
  a = 0
 if ah:
  a = ptr32(i)[0]
  d = ptr32(l)[3]
  f = ptr32(g)[2]
  b = ptr32(i)[4]
  h = d
  if not d and not 3 & a:
   h = ptr32(a)[1] if ptr32(a)[0] == ptr32(b)[7] else ptr32(a)[2]
  while 1:
   if 3 & a:
    c = 0
    k = 0
    a = 0
   else:
    c = ptr32(a)[0]
    j = 0
    if c == ptr32(b)[2] or c == ptr32(b)[3]:
     c = 66
     k = 1
    elif c == ptr32(b)[6]:
     c = 2
     k = 4
    elif c == ptr32(b)[7]:
     c = 2 if ptr32(a)[1] == h else 0
     k = 4
     a = 8 + a
     break
    elif c == ptr32(b)[4] or c == ptr32(b)[5]:
     c = ptr32(a)[1] & 127
     k = 32 | c
     if k == 102:
      k = 4
     elif k == 104:
      k = 2
     elif k == 98:
      k = 1
     elif k == 105 or k == 108:
      k = 4
     elif k == 100:
      k = 8
     else:
      c = 66 if c == 1 else 0
      k = 1
     j = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) * k
    else:
     c = 0
     k = 0
     a = 0
     break
    if ptr32(a)[2] != h:
     c = 0
    a = ptr32(a)[3] + j
   break
  if d or not c:
   pass
  elif not f:
   c = 0 if k == 1 else c
  else:
   d = f >> 3
   h = h * k
   if c == 2 or d - 1 & h or 1 & a and 1 < d:
    c = 0
    k = 0
    a = 0
    h = 0
   elif d == 1:
    c = 66
    k = 1
   else:
    c = 104
    k = d
    a = d + a - 2
    h = h >> (d >> 1)
 if ah:
  if not c:
   ai = 1
  else:
   aj = 1
 if ai:
  a = -3 if not ptr32(l)[3] else -1
 if aj:
  if ptr32(l)[3] == 1:
   f = 0
  else:
   f = ptr32(g)[0]
   if h < f:
    f = h
  d = ptr32(g)[20]
  b = h - f
  if b < d:
   d = b
  ptr32(g + 80)[0] = ptr32(g)[20] - d
  f = f + d
  ptr32(g)[0] = f
  u = ptr32(l)[2] + (ptr32(g)[4] << 3) - (ptr32(g)[3] << 1)
  a = k * f + a
  j = h - f
  d = ptr32(g)[17]
  if d < j:
   j = d
  d = ptr32(g)[3] - ptr32(g)[18]
  if d < j:
   j = d
 if aj:
  if c == 104 and ptr32(g)[13] and not ptr32(g)[21]:
   ak = 1
  else:
   al = 1
 if ak:
  d = 0 - ptr32(g)[18]
  if d < 0:
   d = 0
  if j < d:
   d = j
  b = 0
  c = d
  while 0 < c:
   b = b - ((ptr16(a)[0] << 16 >> 16) + 32767 >> 31)
   a = k + a
   c = c - 1
  n = (ptr32(g)[18] + d << 1) + u
  e = j - d
  while e >= 4:
   d = ptr16(a)[0] << 16 >> 16
   a = k + a
   c = d + 32767 >> 31
   ptr16(n)[0] = d - c
   b = b - c
   d = ptr16(a)[0] << 16 >> 16
   a = k + a
   c = d + 32767 >> 31
   ptr16(n + 2)[0] = d - c
   b = b - c
   d = ptr16(a)[0] << 16 >> 16
   a = k + a
   c = d + 32767 >> 31
   ptr16(n + 4)[0] = d - c
   b = b - c
   d = ptr16(a)[0] << 16 >> 16
   a = k + a
   c = d + 32767 >> 31
   ptr16(n + 6)[0] = d - c
   b = b - c
   n = n + 8
   e = e - 4
  while e >= 1:
   d = ptr16(a)[0] << 16 >> 16
   a = k + a
   c = d + 32767 >> 31
   ptr16(n)[0] = d - c
   b = b - c
   n = n + 2
   e = e - 1
  ptr32(g + 72)[0] = ptr32(g)[18] + j
  ptr32(g + 68)[0] = ptr32(g)[17] - j
  ptr32(g + 88)[0] = ptr32(g)[22] + b
 if al:
  ad = ptr32(i)[4]
  r = ptr32(g)[18]
  s = ptr32(g)[21]
  w = ptr32(g)[22]
  aa = ptr32(g)[14]
  v = ptr16(g + 64)[0]
  y = ptr16(g + 66)[0] << 16 >> 16
  t = k * j + a
  x = ptr32(g)[15] >> 8
  ab = ptr8(g + 60)[0] - 128
 if al:
  while a != t:
   b = a
   d = c
   while 1:
    if d == 104:
     b = ptr16(b)[0] << 16 >> 16
     d = 0
    else:
     if d == 2:
      d = ptr32(b)[0]
      if d & 1:
       b = d >> 1
       d = 0
       break
      if d & 3 == 2:
       d = 3
      elif ptr32(d)[0] == ptr32(ad)[8]:
       b = d + 4
       d = 102
      elif ptr32(d)[0] == ptr32(ad)[9]:
       b = (ptr32(ad)[10] >> 1) + d
       d = 100
      else:
       b = 0
       d = 2048
       break
     if d == 102 or d == 3:
      b = ptr32(b)[0]
      if d == 3:
       d = e + b & -4
       b = d >> 2 & ptr32(ad)[14] >> 1 | d
      while 1:
       d = n & b
       ac = b >> 23 & 255
       if uint(ac - 1) < uint(254):
        d = d + p
       elif not ac:
        ac = 1
       elif not d:
        d = 1
        ac = 1024
       else:
        b = 0
        d = 2048
        break
       b = 0 - d if b < 0 else d
       d = ac - 150
       break
     elif d == 100:
      d = ptr32(b)[1]
      ac = ptr32(b)[0]
      b = (d & o) << 10 | int(uint(ac) >> 22)
      ae = ac & m
      ac = d >> 20 & 2047
      if ac == 2047 and ae | b:
       b = 0
       d = 2048
      else:
       if ac:
        b = q + b
       if d < 0:
        b = 0 - b - 1 if ae else 0 - b
       d = ac - 1053
     else:
      if d == 66:
       b = ptr8(b)[0]
       d = 0
      elif d == 98:
       b = ptr8(b)[0] << 24 >> 24
       d = 0
      elif d == 72:
       b = ptr16(b)[0]
       d = 0
      else:
       b = ptr32(b)[0]
       if b < 0 and not d & 32:
        b = int(uint(b) >> 1)
        d = 1
       else:
        d = 0
    break
   if d == 2048:
    d = 0
    b = 0
   else:
    d = ab + d
    if d < 0:
     d = 0 - d
     if 31 < d:
      d = 31
     d = b >> d
    elif 30 >= d and uint((b >> 30 - d) + 1) < uint(2):
     d = b << d
    elif not b:
     d = 0
    else:
     d = 1073741823 if 0 < b else int(-16384) << 16
    b = 1
   if not b:
    break
   a = k + a
   b = d
   if b < 0:
    b = 0 - b
   if b >= s:
    d = d - aa
    if uint(v) < uint(d):
     d = 0 if d < 0 else v
     w = w + 1
    b = r
    if b < 0:
     b = 0
    ptr16((b << 1) + u)[0] = (d * x >> 15) + y
    r = r + 1
    s = 0
 if al:
  if a == t:
   ptr32(g + 68)[0] = ptr32(g)[17] - (r - ptr32(g)[18])
   ptr32(g + 72)[0] = r
   ptr32(g + 84)[0] = s
   ptr32(g + 88)[0] = w
  if a != t:
   a = -4 if not ptr32(l)[3] else -1
   af = 0
   ah = 0
   aj = 0
   al = 0
 if aj:
  f = f + j
  ptr32(g)[0] = f
  ptr32(g + 4)[0] = h - f
  ptr32(i + 8)[0] = (ptr32(g)[22] << 1) + 1
 if aj:
  if ptr32(g)[18] == ptr32(g)[3]:
   am = 1
  else:
   an = 1
 if am:
  y = ptr32(l)[1]
  u = ptr32(l)[2] + (ptr32(y)[4] << 3) - (ptr32(y)[3] << 1)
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
  aa = ptr32(l)[5] + (ptr32(y)[19] << 1)
 if am:
  if uint(ptr32(y)[19]) < uint(ptr32(y)[10]):
   ao = 1
  else:
   ap = 1
 if ao:
  h = ptr32(l)[4]
  r = ptr32(l)[2]
  c = h
  k = r
  b = 0
  n = ptr32(w)[0] >> 1
  g = 2
  d = u + 2
  ptr32(k)[0] = 0
  k = k + 4
  e = 2
  while 0 < e:
   while n >= 4:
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
    n = n - 4
   while n >= 1:
    a = (ptr16(d)[0] << 16 >> 16) * ptr16(c)[0]
    d = d + 2
    c = g + c
    ptr32(k)[0] = a
    b = a >> 31 ^ a | b
    k = k + 4
    n = n - 1
   n = ptr32(w)[0] - 1 >> 1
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
  n = a << 1
  q = 12
 if ao:
  while 8 < n:
   a = r
   while a != s:
    c = t
    p = n + a
    while a != p:
     b = n + a
     d = n + b
     k = d + n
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
     m = f + h
     ptr32(4 + a)[0] = o + m + 2 >> 2
     m = o - m
     e = i - e
     h = f - h
     i = ptr16(c)[0] << 16 >> 16
     f = ptr16(c)[1] << 16 >> 16
     ptr32(b)[0] = j * i + m * f + 16384 >> 15
     ptr32(4 + b)[0] = m * i - j * f + 16384 >> 15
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
    a = n * 3 + a
   n = n >> 2
   q = q << 2
 if ao:
  if n == 8:
   a = r
   while a < s:
    d = 8 + a
    c = d + 8
    b = 8 + c
    e = ptr32(a)[0]
    g = ptr32(c)[0]
    n = ptr32(d)[0]
    k = ptr32(b)[0]
    j = e + g
    f = n + k
    ptr32(a)[0] = j + f
    e = e - g
    k = n - k
    m = ptr32(a)[1]
    n = ptr32(c)[1]
    i = ptr32(d)[1]
    g = ptr32(b)[1]
    l = m + n
    h = i + g
    ptr32(4 + a)[0] = l + h
    n = m - n
    g = i - g
    ptr32(d)[0] = j - f
    ptr32(d + 4)[0] = l - h
    ptr32(c)[0] = e + g
    ptr32(4 + c)[0] = n - k
    ptr32(b)[0] = e - g
    ptr32(4 + b)[0] = n + k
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
  m = b + a
 if ao:
  while b != m:
   n = ((ptr16(b)[0] ^ -1) & i) + r
   g = (ptr16(b)[1] & i) + r
   b = 2 + b
   a = ptr32(g)[0]
   c = ptr32(n)[0]
   f = a + c
   e = c - a
   c = ptr32(g)[1]
   a = ptr32(n)[1]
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
   ptr32(n)[0] = ((c << 1) - (a >> 31 & a) + 31 >> 5) + d
  p = ptr32(w)[1] + j + 2
  h = (ptr32(w)[2] << 1) + p + 4
  i = (ptr32(w)[1] << 3) - 8
  o = 0
  f = ptr32(w)[1] >> 1
  a = ptr16(p)[0] + 1
  c = ptr32(w)[1]
  if c < a:
   a = c
  m = 1
  q = ptr32(w)[2] + 2
 if ao:
  while m < q:
   l = ptr16((m << 1) + p)[0] + a
   c = ptr32(w)[1]
   if c < l:
    l = c
   b = 0
   d = 0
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
    e = r + 8 if c else r
    g = i - 8
    while a != k:
     c = ptr32((ptr16((a << 1) + n)[0] & g) + e)[0]
     b = b + c
     d = ptr8(h + a)[0] * c + d
     a = 1 + a
   if 1 < m:
    n = (b << 8) + o - d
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
     c = z
    else:
     b = int(uint(n << c) >> 16) & 32767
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
   m = m + 1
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
