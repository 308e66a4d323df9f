# Generated from kernels/source/mel.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def begin(a: int) -> int:
 b = c = 0
 c = a
 d = ptr32(c)[0]
 b = ptr32(c)[2]
 ptr32(56 + b)[0] = 0
 ptr32(60 + b)[0] = 0
 ptr32(64 + b)[0] = 0
 ptr32(76 + b)[0] = 0
 a = ptr32(d)[0]
 f = ptr32(b)[8]
 e = ptr32(d)[4]
 if 3 & a:
  a = 0
 else:
  if ptr32(a)[0] != ptr32(e)[4] and ptr32(a)[0] != ptr32(e)[5]:
   a = 0
  elif ptr32(a)[1] & 127 != 104 or ptr32(a)[2] != f:
   a = 0
  else:
   a = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(e)[5] else 0) << 1)
 if a:
  if (ptr16((ptr32(b)[7] << 1) + a)[0] << 16 >> 16) + (ptr16((ptr32(b)[7] << 1) + a)[1] << 16 >> 16 << 15) == ptr32(b)[9]:
   c = ptr32(c)[4]
   b = (ptr32(b)[7] << 1) + a
   while a < b:
    ptr16(c)[0] = ptr16(a)[0]
    c = 2 + c
    a = 2 + a
   ptr32(d + 8)[0] = 1
   return 0
 ptr32(56 + b)[0] = ptr32(b)[6]
 ptr32(ptr32(c)[3])[0] = 0
 return 1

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
 m = 8388607
 p = 8388608
 o = 1048575
 n = 4194303
 q = int(16384) << 16
 ae = 1
 if ae:
  k = ptr32(e)[0]
  g = ptr32(e)[1]
  l = ptr32(e)[2]
 if ae:
  if not ptr32(g)[14]:
   af = 1
  else:
   ag = 1
 if af:
  b = 0
 if ag:
  b = ptr32(k)[0]
  a = ptr32(e)[4]
  h = ptr32(l)[2]
  c = ptr32(k)[4]
  i = a
  if not a and not 3 & b:
   i = ptr32(b)[1] if ptr32(b)[0] == ptr32(c)[7] else ptr32(b)[2]
  while 1:
   if 3 & b:
    d = 0
    f = 0
    b = 0
   else:
    f = ptr32(b)[0]
    j = 0
    if f == ptr32(c)[2] or f == ptr32(c)[3]:
     d = 66
     f = 1
    elif f == ptr32(c)[6]:
     d = 2
     f = 4
    elif f == ptr32(c)[7]:
     d = 2 if ptr32(b)[1] == i else 0
     f = 4
     b = 8 + b
     break
    elif f == ptr32(c)[4] or f == ptr32(c)[5]:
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
     j = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(c)[5] else 0) * f
    else:
     d = 0
     f = 0
     b = 0
     break
    if ptr32(b)[2] != i:
     d = 0
    b = ptr32(b)[3] + j
   break
  if a or not d:
   pass
  elif not h:
   d = 0 if f == 1 else d
  else:
   a = h >> 3
   i = i * f
   if d == 2 or a - 1 & i or 1 & b and 1 < a:
    d = 0
    f = 0
    b = 0
    i = 0
   elif a == 1:
    d = 66
    f = 1
   else:
    d = 104
    f = a
    b = b + a - 2
    i = i >> (a >> 1)
 if ag:
  if not d:
   ah = 1
  else:
   ai = 1
 if ah:
  b = -3 if not ptr32(e)[4] else -1
 if ai:
  if ptr32(e)[4] == 1:
   h = 0
  else:
   h = ptr32(l)[0]
   if i < h:
    h = i
  a = ptr32(g)[17]
  c = i - h
  if c < a:
   a = c
  ptr32(g + 68)[0] = ptr32(g)[17] - a
  h = h + a
  ptr32(l)[0] = h
  u = ptr32(e)[3] + (ptr32(g)[1] << 3)
  b = f * h + b
  j = i - h
  a = ptr32(g)[14]
  if a < j:
   j = a
  a = ptr32(g)[0] - ptr32(g)[15]
  if a < j:
   j = a
 if ai:
  if d == 104 and ptr32(g)[10] and not ptr32(g)[18]:
   aj = 1
  else:
   ak = 1
 if aj:
  a = (ptr32(g)[15] << 1) + u
  c = 0
  e = 0 - ptr32(g)[15]
  if e < 0:
   e = 0
  if j < e:
   e = j
  d = e
  while 0 < d:
   if ptr16(b)[0] << 16 >> 16 < -32767:
    c = 1 + c
   b = f + b
   d = d - 1
  a = (e << 1) + a
  e = j - e
  while 0 < e:
   d = ptr16(b)[0] << 16 >> 16
   if d < -32767:
    d = -32767
    c = 1 + c
   ptr16(a)[0] = d
   b = f + b
   a = 2 + a
   e = e - 1
  ptr32(g + 60)[0] = ptr32(g)[15] + j
  ptr32(g + 56)[0] = ptr32(g)[14] - j
  ptr32(g + 76)[0] = ptr32(g)[19] + c
 if ak:
  ac = ptr32(k)[4]
  r = ptr32(g)[15]
  s = ptr32(g)[18]
  w = ptr32(g)[19]
  z = ptr32(g)[11]
  v = ptr16(g)[26]
  y = ptr16(g)[27] << 16 >> 16
  t = f * j + b
  x = ptr32(g)[12] >> 8
  aa = ptr8(g + 48)[0] - 128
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
       c = m & a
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
   ptr32(g + 56)[0] = ptr32(g)[14] - (r - ptr32(g)[15])
   ptr32(g + 60)[0] = r
   ptr32(g + 72)[0] = s
   ptr32(g + 76)[0] = w
 if ak:
  if b != t:
   b = -4 if not ptr32(e)[4] else -1
   ae = 0
   ag = 0
   ai = 0
   ak = 0
 if ai:
  h = h + j
  ptr32(l)[0] = h
  ptr32(l + 4)[0] = i - h
  ptr32(k + 8)[0] = (ptr32(g)[19] << 1) + 1
  b = 0
 return b

@micropython.viper
def frame_bands(a: int) -> int:
 b = c = 0
 e = a
 z = 0
 aa = 0
 ab = 0
 ac = 0
 y = -1048576
 t = ptr32(e)[0]
 if ptr32(t)[15] != ptr32(t)[0]:
  z = 1
 else:
  aa = 1
 if z:
  e = 0
 if aa:
  v = ptr32(e)[2] + (ptr32(t)[1] << 3)
  x = ptr32(e)[3] + (ptr32(t)[16] << 1)
 if aa:
  if uint(ptr32(t)[16]) < uint(ptr32(t)[7]):
   ab = 1
  else:
   ac = 1
 if ab:
  d = ptr32(e)[1]
  r = ptr32(e)[2]
  g = d
  a = v
  j = ptr32(t)[0]
  b = 0
  k = (ptr32(t)[1] << 3) + r
  e = (j << 2) + r
  while e < k:
   ptr32(e)[0] = 0
   e = e + 4
  ptr32(r)[0] = 0
  f = (j << 1) + a
  c = r
  n = (j << 2) + r
  m = j >> 1
  while 0 < m:
   e = ptr16(g)[0]
   g = g + 2
   a = 2 + a
   c = 4 + c
   j = (ptr16(a)[0] << 16 >> 16) * e
   ptr32(c)[0] = j
   f = f - 2
   n = n - 4
   e = (ptr16(f)[0] << 16 >> 16) * e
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
  w = 18 - (j - b)
  if w < 0:
   w = 0
  e = r
  while e < k:
   a = ptr32(e)[1]
   b = ptr32(e)[2]
   j = ptr32(e)[3]
   ptr32(e)[0] = ptr32(e)[0] >> w
   ptr32(e + 4)[0] = a >> w
   ptr32(e + 8)[0] = b >> w
   ptr32(e + 12)[0] = j >> w
   e = e + 16
  u = (ptr32(t)[0] & -2) + d
  e = ptr32(t)[1]
  s = (e << 3) + r
  n = e << 1
  q = 12
 if ab:
  while 8 < n:
   e = r
   while e != s:
    j = u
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
 if ab:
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
  b = ptr32(t)[1] * 3 + u
  n = (ptr32(t)[1] << 1) + b
  e = ptr32(t)[1]
  a = n
  l = (e << 3) - 8
  m = (e << 1) + a
 if ab:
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
  d = (ptr32(t)[1] << 1) + n
  f = (ptr32(t)[2] << 1) + d + 4
  c = (ptr32(t)[1] << 3) - 8
  k = 0
  e = ptr16(d)[0] + 1
  j = ptr32(t)[1]
  if j < e:
   e = j
  g = 1
  h = ptr32(t)[2] + 2
 if ab:
  while g < h:
   m = ptr16((g << 1) + d)[0] + e
   j = ptr32(t)[1]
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
     j = y
    else:
     a = int(uint(k << j) >> 16) & 32767
     j = ((31 - j + w << 10) + ((((32768 - a) * a >> 15) * (13858 - (5220 * a >> 15)) >> 15) + a + 16 >> 5)) * 22713 + 16384 >> 15
    j = ptr32(t)[4] + j
    a = ptr32(t)[3]
    if j < a:
     j = a
    if 32767 < j:
     j = 32767
    ptr16(x)[0] = j
    x = x + 2
   k = b
   g = g + 1
 if aa:
  ptr32(t + 64)[0] = ptr32(t)[16] + ptr32(t)[2]
  ptr32(t + 60)[0] = ptr32(t)[15] - ptr32(t)[5]
  e = (ptr32(t)[5] << 1) + v
  j = (ptr32(t)[15] << 1) + e
  while e < j:
   ptr16(v)[0] = ptr16(e)[0]
   v = v + 2
   e = e + 2
  e = 0
 return e
