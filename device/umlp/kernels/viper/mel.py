# Generated from kernels/source/mel.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def begin(a: int) -> int:
 b = c = 0
 c = a
 e = ptr32(c)[0]
 a = ptr32(c)[2]
 ptr32(56 + a)[0] = 0
 ptr32(60 + a)[0] = 0
 ptr32(64 + a)[0] = 0
 ptr32(76 + a)[0] = 0
 b = ptr32(e)[0]
 f = ptr32(a)[8]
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
  if (ptr16((ptr32(a)[7] << 1) + b)[0] << 16 >> 16) + (ptr16((ptr32(a)[7] << 1) + b)[1] << 16 >> 16 << 15) == ptr32(a)[9]:
   c = ptr32(c)[4]
   d = ptr32(a)[7]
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
 ptr32(56 + a)[0] = ptr32(a)[6]
 ptr32(ptr32(c)[3])[0] = 0
 return ptr32(c)[5]

@micropython.viper
def gather(a: int) -> int:
 b = c = 0
 e = a
 ae = 0
 af = 0
 ag = 0
 ah = 0
 ai = 0
 aj = 0
 ak = 0
 g = 8388607
 p = 8388608
 o = 1048575
 n = 4194303
 q = int(16384) << 16
 ae = 1
 if ae:
  l = ptr32(e)[0]
  h = ptr32(e)[1]
  m = ptr32(e)[2]
 if ae:
  if not ptr32(h)[14]:
   af = 1
  else:
   ag = 1
 if af:
  b = 0
 if ag:
  b = ptr32(l)[0]
  a = ptr32(e)[4]
  i = ptr32(m)[2]
  c = ptr32(l)[4]
  j = a
  if not a and not 3 & b:
   j = ptr32(b)[1] if ptr32(b)[0] == ptr32(c)[7] else ptr32(b)[2]
  while 1:
   if 3 & b:
    d = 0
    f = 0
    b = 0
   else:
    d = ptr32(b)[0]
    k = 0
    if d == ptr32(c)[2] or d == ptr32(c)[3]:
     d = 66
     f = 1
    elif d == ptr32(c)[6]:
     d = 2
     f = 4
    elif d == ptr32(c)[7]:
     d = 2 if ptr32(b)[1] == j else 0
     f = 4
     b = 8 + b
     break
    elif d == ptr32(c)[4] or d == ptr32(c)[5]:
     d = ptr32(b)[1] & 127
     f = d | 32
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
      d = 66 if d == 1 else 0
      f = 1
     k = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(c)[5] else 0) * f
    else:
     d = 0
     f = 0
     b = 0
     break
    if ptr32(b)[2] != j:
     d = 0
    b = ptr32(b)[3] + k
   break
  if a or not d:
   pass
  elif not i:
   d = 0 if f == 1 else d
  else:
   a = i >> 3
   j = j * f
   if d == 2 or a - 1 & j or 1 & b and 1 < a:
    d = 0
    f = 0
    b = 0
    j = 0
   elif a == 1:
    d = 66
    f = 1
   else:
    d = 104
    f = a
    b = b + a - 2
    j = j >> (a >> 1)
 if ag:
  if not d:
   ah = 1
  else:
   ai = 1
 if ah:
  b = -3 if not ptr32(e)[4] else -1
 if ai:
  if ptr32(e)[4] == 1:
   i = 0
  else:
   i = ptr32(m)[0]
   if j < i:
    i = j
  a = ptr32(h)[17]
  c = j - i
  if c < a:
   a = c
  ptr32(h + 68)[0] = ptr32(h)[17] - a
  i = i + a
  ptr32(m)[0] = i
  u = ptr32(e)[3] + (ptr32(h)[1] << 3)
  b = f * i + b
  k = j - i
  a = ptr32(h)[14]
  if a < k:
   k = a
  a = ptr32(h)[0] - ptr32(h)[15]
  if a < k:
   k = a
 if ai:
  if d == 104 and ptr32(h)[10] and not ptr32(h)[18]:
   aj = 1
  else:
   ak = 1
 if aj:
  a = 0 - ptr32(h)[15]
  if a < 0:
   a = 0
  if k < a:
   a = k
  e = 0
  d = a
  while 0 < d:
   e = e - ((ptr16(b)[0] << 16 >> 16) + 32767 >> 31)
   b = f + b
   d = d - 1
  c = (ptr32(h)[15] + a << 1) + u
  g = k - a
  while g >= 4:
   a = ptr16(b)[0] << 16 >> 16
   b = f + b
   d = 32767 + a >> 31
   ptr16(c)[0] = a - d
   e = e - d
   a = ptr16(b)[0] << 16 >> 16
   b = f + b
   d = 32767 + a >> 31
   ptr16(2 + c)[0] = a - d
   e = e - d
   a = ptr16(b)[0] << 16 >> 16
   b = f + b
   d = 32767 + a >> 31
   ptr16(4 + c)[0] = a - d
   e = e - d
   a = ptr16(b)[0] << 16 >> 16
   b = f + b
   d = 32767 + a >> 31
   ptr16(6 + c)[0] = a - d
   e = e - d
   c = 8 + c
   g = g - 4
  while g >= 1:
   a = ptr16(b)[0] << 16 >> 16
   b = f + b
   d = 32767 + a >> 31
   ptr16(c)[0] = a - d
   e = e - d
   c = 2 + c
   g = g - 1
  ptr32(h + 60)[0] = ptr32(h)[15] + k
  ptr32(h + 56)[0] = ptr32(h)[14] - k
  ptr32(h + 76)[0] = ptr32(h)[19] + e
 if ak:
  ac = ptr32(l)[4]
  r = ptr32(h)[15]
  s = ptr32(h)[18]
  w = ptr32(h)[19]
  z = ptr32(h)[11]
  v = ptr16(h)[26]
  y = ptr16(h)[27] << 16 >> 16
  t = f * k + b
  x = ptr32(h)[12] >> 8
  aa = ptr8(h + 48)[0] - 128
 if ak:
  while b != t:
   c = b
   a = d
   while 1:
    if a == 104:
     c = ptr16(c)[0] << 16 >> 16
     a = 0
    else:
     if a == 2:
      a = ptr32(c)[0]
      if 1 & a:
       c = a >> 1
       a = 0
       break
      if not 3 & a and ptr32(a)[0] == ptr32(ac)[8]:
       c = 4 + a
       a = 102
      elif not 3 & a and ptr32(a)[0] == ptr32(ac)[9]:
       c = (ptr32(ac)[10] >> 1) + a
       a = 100
      else:
       c = 0
       a = 2048
       break
     if a == 102:
      a = ptr32(c)[0]
      while 1:
       c = g & a
       ab = a >> 23 & 255
       if uint(ab - 1) < uint(254):
        c = p + c
       elif not ab:
        ab = 1
       elif not c:
        c = 1
        ab = 1024
       else:
        c = 0
        a = 2048
        break
       c = 0 - c if a < 0 else c
       a = ab - 150
       break
     elif a == 100:
      a = ptr32(c)[1]
      ab = ptr32(c)[0]
      c = (o & a) << 10 | int(uint(ab) >> 22)
      ad = ab & n
      ab = a >> 20 & 2047
      if ab == 2047 and ad | c:
       c = 0
       a = 2048
      else:
       if ab:
        c = q + c
       if a < 0:
        c = 0 - c - 1 if ad else 0 - c
       a = ab - 1053
     else:
      if a == 66:
       c = ptr8(c)[0]
       a = 0
      elif a == 98:
       c = ptr8(c)[0] << 24 >> 24
       a = 0
      elif a == 72:
       c = ptr16(c)[0]
       a = 0
      else:
       c = ptr32(c)[0]
       if c < 0 and not 32 & a:
        c = int(uint(c) >> 1)
        a = 1
       else:
        a = 0
    break
   if a == 2048:
    a = 0
    c = 0
   else:
    a = aa + a
    if a < 0:
     a = 0 - a
     if 31 < a:
      a = 31
     a = c >> a
    elif 30 >= a and uint((c >> 30 - a) + 1) < uint(2):
     a = c << a
    elif not c:
     a = 0
    else:
     a = 1073741823 if 0 < c else int(-16384) << 16
    c = 1
   if not c:
    break
   b = f + b
   c = a
   if c < 0:
    c = 0 - c
   if c >= s:
    a = a - z
    if uint(v) < uint(a):
     a = 0 if a < 0 else v
     w = w + 1
    c = r
    if c < 0:
     c = 0
    ptr16((c << 1) + u)[0] = (x * a >> 15) + y
    r = r + 1
    s = 0
  if b == t:
   ptr32(h + 56)[0] = ptr32(h)[14] - (r - ptr32(h)[15])
   ptr32(h + 60)[0] = r
   ptr32(h + 72)[0] = s
   ptr32(h + 76)[0] = w
 if ak:
  if b != t:
   b = -4 if not ptr32(e)[4] else -1
   ae = 0
   ag = 0
   ai = 0
   ak = 0
 if ai:
  i = i + k
  ptr32(m)[0] = i
  ptr32(m + 4)[0] = j - i
  ptr32(l + 8)[0] = (ptr32(h)[19] << 1) + 1
  b = 0
 return b

@micropython.viper
def frame_bands(a: int) -> int:
 b = c = 0
 d = a
 z = 0
 aa = 0
 ab = 0
 ac = 0
 y = -1048576
 t = ptr32(d)[0]
 if ptr32(t)[15] != ptr32(t)[0]:
  z = 1
 else:
  aa = 1
 if z:
  d = 0
 if aa:
  v = ptr32(d)[2] + (ptr32(t)[1] << 3)
  x = ptr32(d)[3] + (ptr32(t)[16] << 1)
 if aa:
  if uint(ptr32(t)[16]) < uint(ptr32(t)[7]):
   ab = 1
  else:
   ac = 1
 if ab:
  i = ptr32(d)[1]
  r = ptr32(d)[2]
  h = i
  e = v
  f = ptr32(t)[0]
  a = 0
  k = (ptr32(t)[1] << 3) + r
  d = (f << 2) + r
  while d < k:
   ptr32(d)[0] = 0
   d = d + 4
  ptr32(r)[0] = 0
  b = (f << 1) + e - 2
  g = r + 4
  n = (f << 2) + r - 4
  e = e + 2
  m = f >> 1
  while 0 < m:
   d = ptr16(h)[0]
   h = h + 2
   f = ptr16(e)[0] << 16 >> 16
   c = ptr16(b)[0] << 16 >> 16
   e = e + 2
   b = b - 2
   f = f * d
   ptr32(g)[0] = f
   g = g + 4
   d = d * c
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
  w = 18 - (f - a)
  if w < 0:
   w = 0
  d = r
  while d < k:
   a = ptr32(d)[1]
   e = ptr32(d)[2]
   f = ptr32(d)[3]
   ptr32(d)[0] = ptr32(d)[0] >> w
   ptr32(d + 4)[0] = a >> w
   ptr32(d + 8)[0] = e >> w
   ptr32(d + 12)[0] = f >> w
   d = d + 16
  u = (ptr32(t)[0] & -2) + i
  d = ptr32(t)[1]
  s = (d << 3) + r
  n = d << 1
  q = 12
 if ab:
  while 8 < n:
   d = r
   while d != s:
    f = u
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
 if ab:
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
  a = ptr32(t)[1] * 3 + u
  n = (ptr32(t)[1] << 1) + a
  d = ptr32(t)[1]
  m = n
  l = (d << 3) - 8
  g = (d << 1) + m
 if ab:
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
  c = (ptr32(t)[1] << 1) + n
  g = (ptr32(t)[2] << 1) + c + 4
  b = (ptr32(t)[1] << 3) - 8
  k = 0
  d = ptr16(c)[0] + 1
  f = ptr32(t)[1]
  if f < d:
   d = f
  h = 1
  i = ptr32(t)[2] + 2
 if ab:
  while h < i:
   m = ptr16((h << 1) + c)[0] + d
   f = ptr32(t)[1]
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
     f = y
    else:
     a = int(uint(k << f) >> 16) & 32767
     f = ((31 - f + w << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
    f = ptr32(t)[4] + f
    a = ptr32(t)[3]
    if f < a:
     f = a
    if 32767 < f:
     f = 32767
    ptr16(x)[0] = f
    x = x + 2
   k = e
   h = h + 1
 if aa:
  ptr32(t + 64)[0] = ptr32(t)[16] + ptr32(t)[2]
  ptr32(t + 60)[0] = ptr32(t)[15] - ptr32(t)[5]
  f = (ptr32(t)[5] << 1) + v
  e = ptr32(t)[15]
  if not (v | f) & 3:
   while e >= 4:
    d = ptr32(f)[1]
    ptr32(v)[0] = ptr32(f)[0]
    ptr32(v + 4)[0] = d
    f = f + 8
    v = v + 8
    e = e - 4
  d = 0
  while d < e:
   ptr16((d << 1) + v)[0] = ptr16((d << 1) + f)[0]
   d = d + 1
  d = 0
 return d
