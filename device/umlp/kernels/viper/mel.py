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
   if not (c | b) & 3:
    while d >= 4:
     a = ptr32(b)[1]
     ptr32(c)[0] = ptr32(b)[0]
     ptr32(4 + c)[0] = a
     b = 8 + b
     c = 8 + c
     d = d - 4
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
 ae = 0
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
 n = 8388607
 o = 8388608
 m = 1048575
 d = 4194303
 p = int(16384) << 16
 z = -1048576
 ae = 1
 if ae:
  j = ptr32(l)[0]
  g = ptr32(l)[1]
 if ae:
  if not ptr32(g)[17]:
   af = 1
  else:
   ag = 1
 if af:
  b = 0
 if ag:
  b = ptr32(j)[0]
  c = ptr32(l)[3]
  e = ptr32(g)[2]
  a = ptr32(j)[4]
  h = c
  if not c and not 3 & b:
   h = ptr32(b)[1] if ptr32(b)[0] == ptr32(a)[7] else ptr32(b)[2]
  while 1:
   if 3 & b:
    f = 0
    k = 0
    b = 0
   else:
    f = ptr32(b)[0]
    i = 0
    if f == ptr32(a)[2] or f == ptr32(a)[3]:
     f = 66
     k = 1
    elif f == ptr32(a)[6]:
     f = 2
     k = 4
    elif f == ptr32(a)[7]:
     f = 2 if ptr32(b)[1] == h else 0
     k = 4
     b = 8 + b
     break
    elif f == ptr32(a)[4] or f == ptr32(a)[5]:
     f = ptr32(b)[1] & 127
     k = f | 32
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
      f = 66 if f == 1 else 0
      k = 1
     i = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(a)[5] else 0) * k
    else:
     f = 0
     k = 0
     b = 0
     break
    if ptr32(b)[2] != h:
     f = 0
    b = ptr32(b)[3] + i
   break
  if c or not f:
   pass
  elif not e:
   f = 0 if k == 1 else f
  else:
   c = e >> 3
   h = h * k
   if f == 2 or c - 1 & h or 1 & b and 1 < c:
    f = 0
    k = 0
    b = 0
    h = 0
   elif c == 1:
    f = 66
    k = 1
   else:
    f = 104
    k = c
    b = b + c - 2
    h = h >> (c >> 1)
 if ag:
  if not f:
   ah = 1
  else:
   ai = 1
 if ah:
  b = -3 if not ptr32(l)[3] else -1
 if ai:
  if ptr32(l)[3] == 1:
   e = 0
  else:
   e = ptr32(g)[0]
   if h < e:
    e = h
  c = ptr32(g)[20]
  a = h - e
  if a < c:
   c = a
  ptr32(g + 80)[0] = ptr32(g)[20] - c
  e = e + c
  ptr32(g)[0] = e
  t = ptr32(l)[2] + (ptr32(g)[4] << 3) - (ptr32(g)[3] << 1)
  b = k * e + b
  i = h - e
  c = ptr32(g)[17]
  if c < i:
   i = c
  c = ptr32(g)[3] - ptr32(g)[18]
  if c < i:
   i = c
 if ai:
  if f == 104 and ptr32(g)[13] and not ptr32(g)[21]:
   aj = 1
  else:
   ak = 1
 if aj:
  c = 0 - ptr32(g)[18]
  if c < 0:
   c = 0
  if i < c:
   c = i
  a = 0
  f = c
  while 0 < f:
   a = a - ((ptr16(b)[0] << 16 >> 16) + 32767 >> 31)
   b = k + b
   f = f - 1
  n = (ptr32(g)[18] + c << 1) + t
  d = i - c
  while d >= 4:
   c = ptr16(b)[0] << 16 >> 16
   b = k + b
   f = 32767 + c >> 31
   ptr16(n)[0] = c - f
   a = a - f
   c = ptr16(b)[0] << 16 >> 16
   b = k + b
   f = 32767 + c >> 31
   ptr16(n + 2)[0] = c - f
   a = a - f
   c = ptr16(b)[0] << 16 >> 16
   b = k + b
   f = 32767 + c >> 31
   ptr16(n + 4)[0] = c - f
   a = a - f
   c = ptr16(b)[0] << 16 >> 16
   b = k + b
   f = 32767 + c >> 31
   ptr16(n + 6)[0] = c - f
   a = a - f
   n = n + 8
   d = d - 4
  while d >= 1:
   c = ptr16(b)[0] << 16 >> 16
   b = k + b
   f = 32767 + c >> 31
   ptr16(n)[0] = c - f
   a = a - f
   n = n + 2
   d = d - 1
  ptr32(g + 72)[0] = ptr32(g)[18] + i
  ptr32(g + 68)[0] = ptr32(g)[17] - i
  ptr32(g + 88)[0] = ptr32(g)[22] + a
 if ak:
  ab = ptr32(j)[4]
  q = ptr32(g)[18]
  r = ptr32(g)[21]
  v = ptr32(g)[22]
  y = ptr32(g)[14]
  u = ptr16(g + 64)[0]
  x = ptr16(g + 66)[0] << 16 >> 16
  s = k * i + b
  w = ptr32(g)[15] >> 8
  aa = ptr8(g + 60)[0] - 128
 if ak:
  while b != s:
   a = b
   c = f
   while 1:
    if c == 104:
     a = ptr16(a)[0] << 16 >> 16
     c = 0
    else:
     if c == 2:
      c = ptr32(a)[0]
      if 1 & c:
       a = c >> 1
       c = 0
       break
      if not 3 & c and ptr32(c)[0] == ptr32(ab)[8]:
       a = 4 + c
       c = 102
      elif not 3 & c and ptr32(c)[0] == ptr32(ab)[9]:
       a = (ptr32(ab)[10] >> 1) + c
       c = 100
      else:
       a = 0
       c = 2048
       break
     if c == 102:
      c = ptr32(a)[0]
      while 1:
       a = n & c
       ac = c >> 23 & 255
       if uint(ac - 1) < uint(254):
        a = o + a
       elif not ac:
        ac = 1
       elif not a:
        a = 1
        ac = 1024
       else:
        a = 0
        c = 2048
        break
       a = 0 - a if c < 0 else a
       c = ac - 150
       break
     elif c == 100:
      c = ptr32(a)[1]
      ac = ptr32(a)[0]
      a = (m & c) << 10 | int(uint(ac) >> 22)
      ad = ac & d
      ac = c >> 20 & 2047
      if ac == 2047 and ad | a:
       a = 0
       c = 2048
      else:
       if ac:
        a = p + a
       if c < 0:
        a = 0 - a - 1 if ad else 0 - a
       c = ac - 1053
     else:
      if c == 66:
       a = ptr8(a)[0]
       c = 0
      elif c == 98:
       a = ptr8(a)[0] << 24 >> 24
       c = 0
      elif c == 72:
       a = ptr16(a)[0]
       c = 0
      else:
       a = ptr32(a)[0]
       if a < 0 and not 32 & c:
        a = int(uint(a) >> 1)
        c = 1
       else:
        c = 0
    break
   if c == 2048:
    c = 0
    a = 0
   else:
    c = aa + c
    if c < 0:
     c = 0 - c
     if 31 < c:
      c = 31
     c = a >> c
    elif 30 >= c and uint((a >> 30 - c) + 1) < uint(2):
     c = a << c
    elif not a:
     c = 0
    else:
     c = 1073741823 if 0 < a else int(-16384) << 16
    a = 1
   if not a:
    break
   b = k + b
   a = c
   if a < 0:
    a = 0 - a
   if a >= r:
    c = c - y
    if uint(u) < uint(c):
     c = 0 if c < 0 else u
     v = v + 1
    a = q
    if a < 0:
     a = 0
    ptr16((a << 1) + t)[0] = (w * c >> 15) + x
    q = q + 1
    r = 0
  if b == s:
   ptr32(g + 68)[0] = ptr32(g)[17] - (q - ptr32(g)[18])
   ptr32(g + 72)[0] = q
   ptr32(g + 84)[0] = r
   ptr32(g + 88)[0] = v
 if ak:
  if b != s:
   b = -4 if not ptr32(l)[3] else -1
   ae = 0
   ag = 0
   ai = 0
   ak = 0
 if ai:
  e = e + i
  ptr32(g)[0] = e
  ptr32(g + 4)[0] = h - e
  ptr32(j + 8)[0] = (ptr32(g)[22] << 1) + 1
 if ai:
  if ptr32(g)[18] == ptr32(g)[3]:
   al = 1
  else:
   am = 1
 if al:
  y = ptr32(l)[1]
  u = ptr32(l)[2] + (ptr32(y)[4] << 3) - (ptr32(y)[3] << 1)
  ab = ptr32(y)[3] - ptr32(y)[8]
  v = (ptr32(y)[3] << 1) + u
  f = v
  c = (ptr32(y)[8] << 1) + u
  a = ab
  if not (f | c) & 3:
   while a >= 4:
    b = ptr32(c)[1]
    ptr32(f)[0] = ptr32(c)[0]
    ptr32(f + 4)[0] = b
    c = 8 + c
    f = f + 8
    a = a - 4
  b = 0
  while b < a:
   ptr16((b << 1) + f)[0] = ptr16((b << 1) + c)[0]
   b = 1 + b
  w = y + 12
  aa = ptr32(l)[5] + (ptr32(y)[19] << 1)
 if al:
  if uint(ptr32(y)[19]) < uint(ptr32(y)[10]):
   an = 1
  else:
   ao = 1
 if an:
  h = ptr32(l)[4]
  r = ptr32(l)[2]
  f = h
  k = r
  a = 0
  n = ptr32(w)[0] >> 1
  g = 2
  c = u + 2
  ptr32(k)[0] = 0
  k = k + 4
  d = 2
  while 0 < d:
   while n >= 4:
    b = (ptr16(c)[0] << 16 >> 16) * ptr16(f)[0]
    c = 2 + c
    f = f + g
    ptr32(k)[0] = b
    a = b >> 31 ^ b | a
    b = (ptr16(c)[0] << 16 >> 16) * ptr16(f)[0]
    c = 2 + c
    f = f + g
    ptr32(k + 4)[0] = b
    a = b >> 31 ^ b | a
    b = (ptr16(c)[0] << 16 >> 16) * ptr16(f)[0]
    c = 2 + c
    f = f + g
    ptr32(k + 8)[0] = b
    a = b >> 31 ^ b | a
    b = (ptr16(c)[0] << 16 >> 16) * ptr16(f)[0]
    c = 2 + c
    f = f + g
    ptr32(k + 12)[0] = b
    a = b >> 31 ^ b | a
    k = k + 16
    n = n - 4
   while n >= 1:
    b = (ptr16(c)[0] << 16 >> 16) * ptr16(f)[0]
    c = 2 + c
    f = f + g
    ptr32(k)[0] = b
    a = b >> 31 ^ b | a
    k = k + 4
    n = n - 1
   n = ptr32(w)[0] - 1 >> 1
   g = -2
   f = f - (4 - ((ptr32(w)[0] & 1) << 1))
   d = d - 1
  f = (ptr32(w)[1] << 3) + r
  while k != f:
   ptr32(k)[0] = 0
   k = k + 4
  c = 32
  b = int(uint(a) >> 16)
  if b:
   a = b
   c = 16
  b = int(uint(a) >> 8)
  if b:
   a = b
   c = c - 8
  b = int(uint(a) >> 4)
  if b:
   a = b
   c = c - 4
  b = int(uint(a) >> 2)
  if b:
   a = b
   c = c - 2
  b = int(uint(a) >> 1)
  if b:
   a = b
   c = c - 1
  x = 17 - (c - a)
  if x < 0:
   x = 0
  b = r
  while b < f:
   k = ptr32(b)[1]
   a = ptr32(b)[2]
   c = ptr32(b)[3]
   ptr32(b)[0] = ptr32(b)[0] >> x
   ptr32(4 + b)[0] = k >> x
   ptr32(8 + b)[0] = a >> x
   ptr32(12 + b)[0] = c >> x
   b = 16 + b
  t = (ptr32(w)[0] & -2) + h
  b = ptr32(w)[1]
  s = (b << 3) + r
  n = b << 1
  q = 12
 if an:
  while 8 < n:
   b = r
   while b != s:
    f = t
    p = n + b
    while b != p:
     a = n + b
     c = n + a
     k = n + c
     l = ptr32(b)[0]
     h = ptr32(c)[0]
     d = ptr32(a)[0]
     g = ptr32(k)[0]
     i = l + h
     e = d + g
     ptr32(b)[0] = i + e + 2 >> 2
     i = i - e
     l = l - h
     g = d - g
     j = ptr32(b)[1]
     d = ptr32(c)[1]
     e = ptr32(a)[1]
     h = ptr32(k)[1]
     o = j + d
     m = e + h
     ptr32(4 + b)[0] = o + m + 2 >> 2
     m = o - m
     d = j - d
     h = e - h
     j = ptr16(f)[0] << 16 >> 16
     e = ptr16(f)[1] << 16 >> 16
     ptr32(a)[0] = i * j + m * e + 16384 >> 15
     ptr32(4 + a)[0] = m * j - i * e + 16384 >> 15
     e = l + h
     j = d - g
     i = ptr16(f)[2] << 16 >> 16
     a = ptr16(f)[3] << 16 >> 16
     ptr32(c)[0] = e * i + j * a + 16384 >> 15
     ptr32(4 + c)[0] = j * i - e * a + 16384 >> 15
     a = l - h
     d = d + g
     g = ptr16(f)[4] << 16 >> 16
     c = ptr16(f)[5] << 16 >> 16
     ptr32(k)[0] = g * a + d * c + 16384 >> 15
     ptr32(k + 4)[0] = d * g - a * c + 16384 >> 15
     b = 8 + b
     f = f + q
    b = n * 3 + b
   n = n >> 2
   q = q << 2
 if an:
  if n == 8:
   b = r
   while b < s:
    c = 8 + b
    f = 8 + c
    a = f + 8
    d = ptr32(b)[0]
    g = ptr32(f)[0]
    n = ptr32(c)[0]
    k = ptr32(a)[0]
    i = d + g
    e = n + k
    ptr32(b)[0] = i + e
    d = d - g
    k = n - k
    m = ptr32(b)[1]
    n = ptr32(f)[1]
    j = ptr32(c)[1]
    g = ptr32(a)[1]
    l = m + n
    h = j + g
    ptr32(4 + b)[0] = l + h
    n = m - n
    g = j - g
    ptr32(c)[0] = i - e
    ptr32(4 + c)[0] = l - h
    ptr32(f)[0] = d + g
    ptr32(f + 4)[0] = n - k
    ptr32(a)[0] = d - g
    ptr32(4 + a)[0] = n + k
    b = 32 + b
  else:
   b = r
   while b < s:
    c = ptr32(b)[0]
    f = ptr32(b)[2]
    ptr32(b)[0] = f + c
    ptr32(8 + b)[0] = c - f
    c = ptr32(b)[1]
    f = ptr32(b)[3]
    ptr32(4 + b)[0] = f + c
    ptr32(12 + b)[0] = c - f
    b = 16 + b
  a = ptr32(w)[1] * 3 + t
  n = (ptr32(w)[1] << 1) + a
  b = ptr32(w)[1]
  k = n
  m = (b << 3) - 8
  g = (b << 1) + k
 if an:
  while k != g:
   k = k + 2
   g = g - 2
   h = (ptr16(k)[0] & m) + r
   d = (ptr16(g)[0] & m) + r
   b = ptr32(h)[0]
   f = ptr32(d)[0]
   j = f + b
   l = f - b
   f = ptr32(h)[1]
   b = ptr32(d)[1]
   e = f - b
   f = f + b
   c = ptr16(a)[0]
   b = ptr16(a)[1]
   a = 4 + a
   i = f * c + l * b >> 12
   l = l * c - f * b >> 12
   c = j + i
   f = e + l
   c = c >> 31 ^ c
   f = f >> 31 ^ f
   b = c - f
   b = b >> 31 & b
   c = c - b
   b = (f + b) * 3
   f = (b << 2) - 5 * c
   ptr32(h)[0] = (((f >> 31 ^ -1) & f) + (b << 1) + 31 >> 5) + c
   c = j - i
   f = e - l
   c = c >> 31 ^ c
   f = f >> 31 ^ f
   b = c - f
   b = b >> 31 & b
   c = c - b
   b = (f + b) * 3
   f = (b << 2) - 5 * c
   ptr32(d)[0] = (((f >> 31 ^ -1) & f) + (b << 1) + 31 >> 5) + c
  e = (ptr32(w)[1] << 1) + n
  g = (ptr32(w)[2] << 1) + e + 4
  d = (ptr32(w)[1] << 3) - 8
  l = 0
  b = ptr16(e)[0] + 1
  f = ptr32(w)[1]
  if f < b:
   b = f
  h = 1
  i = ptr32(w)[2] + 2
 if an:
  while h < i:
   k = ptr16((h << 1) + e)[0] + b
   f = ptr32(w)[1]
   if f < k:
    k = f
   a = 0
   c = 0
   while b != k:
    f = ptr32((ptr16((b << 1) + n)[0] & d) + r)[0]
    a = f + a
    c = ptr8(g + b)[0] * f + c
    b = 1 + b
   if 1 < h:
    l = (a << 8) + l - c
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
     f = z
    else:
     a = int(uint(l << f) >> 16) & 32767
     f = ((31 - f + x << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
    f = ptr32(w)[4] + f
    a = ptr32(w)[3]
    if f < a:
     f = a
    if 32767 < f:
     f = 32767
    ptr16(aa)[0] = f
    aa = aa + 2
   l = c
   h = h + 1
 if al:
  f = ab
  if not (u | v) & 3:
   while f >= 4:
    b = ptr32(v)[1]
    ptr32(u)[0] = ptr32(v)[0]
    ptr32(u + 4)[0] = b
    v = v + 8
    u = u + 8
    f = f - 4
  b = 0
  while b < f:
   ptr16((b << 1) + u)[0] = ptr16((b << 1) + v)[0]
   b = 1 + b
  ptr32(y + 76)[0] = ptr32(y)[19] + ptr32(y)[5]
  ptr32(y + 72)[0] = ab
 if ai:
  b = 0
 return b
