# Generated from kernels/source/mel.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def begin(a: int) -> int:
 b = c = 0
 c = a
 e = ptr32(c)[0]
 a = ptr32(c)[2]
 ptr32(88 + a)[0] = 0
 ptr32(100 + a)[0] = 0
 ptr32(132 + a)[0] = 0
 b = ptr32(e)[0]
 f = ptr32(a)[17]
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
  f = (ptr32(a)[16] << 1) + b
  if (ptr16(f)[0] << 16 >> 16) + (ptr16(f)[1] << 16 >> 16 << 15) == ptr32(a)[18]:
   c = ptr32(c)[3]
   d = ptr32(a)[16]
   a = 0
   while a < d:
    ptr16((a << 1) + c)[0] = ptr16((a << 1) + b)[0]
    a = 1 + a
   ptr32(e + 8)[0] = (ptr16(f)[2] << 1) + 1
   return 0
 b = ptr32(a)[15]
 ptr32(88 + a)[0] = b
 ptr32(128 + a)[0] = b
 ptr32(a)[0] = 0
 ptr32(92 + a)[0] = 0
 ptr32(96 + a)[0] = 0
 ptr32(120 + a)[0] = 0
 a = 136 + a
 ptr32(a)[0] = 0
 ptr32(4 + a)[0] = 0
 ptr32(8 + a)[0] = 0
 return ptr32(c)[4]

@micropython.viper
def listen(a: int) -> int:
 b = c = 0
 s = a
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
 aq = 0
 ar = 0
 at = 0
 au = 0
 av = 0
 l = int(32640) << 16
 h = 8388607
 i = 8388608
 j = 1048575
 f = 4194303
 m = int(16384) << 16
 ac = -1048576
 v = ptr32(s)[0]
 r = ptr32(s)[1]
 if not ptr32(r)[22]:
  ag = 1
 else:
  ah = 1
 if ag:
  a = 0
 if ah:
  a = ptr32(v)[0]
  b = ptr32(s)[3]
  k = ptr32(v)[4]
  while 1:
   g = b
   if not b and not 3 & a:
    g = ptr32(a)[1] if ptr32(a)[0] == ptr32(k)[7] else ptr32(a)[2]
   while 1:
    if 3 & a:
     c = 0
     d = 0
     a = 0
    else:
     c = ptr32(a)[0]
     n = 0
     if c == ptr32(k)[2] or c == ptr32(k)[3]:
      c = 66
      d = 1
     elif c == ptr32(k)[6]:
      c = 2
      d = 4
     elif c == ptr32(k)[7]:
      c = 2 if ptr32(a)[1] == g else 0
      d = 4
      a = 8 + a
      break
     elif c == ptr32(k)[4] or c == ptr32(k)[5]:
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
      n = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(k)[5] else 0) * d
     else:
      c = 0
      d = 0
      a = 0
      break
     if ptr32(a)[2] != g:
      c = 0
     a = ptr32(a)[3] + n
    break
   if b or not c:
    pass
   else:
    b = ptr32(r)[2]
    if b:
     g = g * d
     if c == 2 or b - 1 & g or 1 & a and 1 < b:
      c = 0
      d = 0
      a = 0
      g = 0
      break
     c = ptr32(r)[3]
     d = b
     k = b - 2
     if k < 0:
      k = 0
     a = k + a
     g = g >> (b >> 1)
    elif d == 1:
     c = 0
    b = ptr32(r)[4]
    c = 0 if 0 < b and b < g else c
   break
 if ah:
  if not c:
   ai = 1
  else:
   aj = 1
 if ai:
  a = -3 if not ptr32(s)[3] else -1
 if aj:
  if ptr32(s)[3] == 1:
   b = 0
  else:
   b = ptr32(r)[0]
   if g < b:
    b = g
  k = ptr32(r)[26]
  n = g - b
  if n < k:
   k = n
  ptr32(r + 104)[0] = ptr32(r)[26] - k
  b = k + b
  ptr32(r)[0] = b
  p = ptr32(s)[2] + (ptr32(r)[6] << 3) - (ptr32(r)[5] << 1)
  a = d * b + a
  o = ptr32(r)[23]
  k = g - b
  b = ptr32(r)[22]
  if b < k:
   k = b
  b = ptr32(r + 128)[0]
  if b < k:
   k = b
  b = ptr32(r)[5] - o
  if b < k:
   k = b
  e = 0
 if aj:
  if (c == 72 or c == 104 and not ptr32(r)[24]) and ptr32(r)[19] and not ptr32(r)[27]:
   ak = 1
  else:
   al = 1
 if ak:
  n = 0 - ptr32(r)[23]
  if n < 0:
   n = 0
  if k < n:
   n = k
  a = d * n + a
  b = (ptr32(r)[23] + n << 1) + p
  n = k - n
  if c == 72:
   c = 0
   while c < n:
    ptr16((c << 1) + b)[0] = ptr16((c << 1) + a)[0]
    c = 1 + c
   ptr32(r + 96)[0] = ptr32(r)[24] + k
  else:
   while n >= 4:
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
    n = n - 4
   while n >= 1:
    c = ptr16(a)[0] << 16 >> 16
    a = d + a
    ptr16(b)[0] = c - (32767 + c >> 31)
    b = 2 + b
    n = n - 1
  ptr32(r + 92)[0] = ptr32(r)[23] + k
  ptr32(r)[0] = ptr32(r)[0] + k
 if al:
  pass
 if al:
  am = 1
 if am:
  n = ptr32(s)[1]
  q = ptr32(ptr32(s)[0])[4]
  p = 8 if ptr32(n)[19] else ptr8(n + 44)[0] - 128
 if am:
  aw = 0
  while 1:
   while 0 < k:
    e = a
    b = c
    while 1:
     if b == 104:
      e = ptr16(e)[0] << 16 >> 16
      b = 0
     else:
      if b == 2:
       b = ptr32(e)[0]
       if 1 & b:
        e = b >> 1
        b = 0
        break
       if 3 & b == 2:
        b = 3
       elif ptr32(b)[0] == ptr32(q)[8]:
        e = 4 + b
        b = 102
       elif ptr32(b)[0] == ptr32(q)[9]:
        e = (ptr32(q)[10] >> 1) + b
        b = 100
       else:
        e = 0
        b = 2048
        break
      if b == 102 or b == 3:
       e = ptr32(e)[0]
       if b == 3:
        b = e + l & -4
        e = b >> 2 & ptr32(q)[14] >> 1 | b
       while 1:
        b = e & h
        t = e >> 23 & 255
        if uint(t - 1) < uint(254):
         b = i + b
        elif not t:
         t = 1
        elif not b:
         b = 1
         t = 1024
        else:
         e = 0
         b = 2048
         break
        e = 0 - b if e < 0 else b
        b = t - 150
        break
      elif b == 100:
       b = ptr32(e)[1]
       t = ptr32(e)[0]
       e = (j & b) << 10 | int(uint(t) >> 22)
       u = t & f
       t = b >> 20 & 2047
       if t == 2047 and e | u:
        e = 0
        b = 2048
       else:
        if t:
         e = e + m
        if b < 0:
         e = 0 - e - 1 if u else 0 - e
        b = t - 1053
      else:
       if b == 66 or b == 4:
        e = ptr8(e)[0]
        b = 0 if b == 66 else 8
       elif b == 98:
        e = ptr8(e)[0] << 24 >> 24
        b = 0
       elif b == 72:
        e = ptr16(e)[0]
        b = 0
       else:
        e = ptr32(e)[0]
        if e < 0 and not 32 & b:
         e = int(uint(e) >> 1)
         b = 1
        else:
         b = 0
     break
    if b == 2048:
     b = 0
     e = 0
    else:
     b = p + b
     if b < 0:
      b = 0 - b
      if 31 < b:
       b = 31
      b = e >> b
     elif 30 >= b and uint((e >> 30 - b) + 1) < uint(2):
      b = e << b
     elif not e:
      b = 0
     else:
      b = 1073741823 if 0 < e else int(-16384) << 16
     e = 1
    if not e:
     e = -1
     am = 0
     aw = 1
     break
    if ptr32(n)[19]:
     e = b
     if e < 0:
      e = 0 - e
     e = 1 if e >> 25 else 0
    else:
     e = 0
    if e:
     e = -5
     am = 0
     aw = 1
     break
    a = d + a
    ptr32(n)[0] = ptr32(n)[0] + 1
    ptr32(n + 116)[0] = b
    _0_keep_reading(s >> 2)
    k = k - 1
   if aw:
    break
   e = 0
   break
 if al:
  pass
 if aj:
  ptr32(r + 88)[0] = ptr32(r)[22] - (ptr32(r)[23] - o)
  ptr32(r + 128)[0] = ptr32(r + 128)[0] - (ptr32(r)[23] - o)
  ptr32(r + 4)[0] = g - ptr32(r)[0]
 if aj:
  if e:
   an = 1
  else:
   ao = 1
 if an:
  a = -4 if e == -1 and not ptr32(s)[3] else e
 if ao:
  if ptr32(r)[23] == ptr32(r)[5]:
   ap = 1
  else:
   aq = 1
 if ap:
  ab = ptr32(s)[1]
  x = ptr32(s)[2] + (ptr32(ab)[6] << 3) - (ptr32(ab)[5] << 1)
  ae = ptr32(ab)[5] - ptr32(ab)[13]
  y = (ptr32(ab)[5] << 1) + x
  ad = ptr32(s)[5] + (ptr32(ab)[25] << 1)
  c = y
  d = (ptr32(ab)[13] << 1) + x
  b = ae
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
  a = ptr32(ab)[24]
  c = ptr32(ab)[5]
  if c < a:
   a = c
  ptr32(ab + 96)[0] = a
 if ap:
  if uint(ptr32(ab)[25]) < uint(ptr32(ab)[16]):
   ar = 1
  else:
   at = 1
 if ar:
  if ptr32(ab)[19]:
   _1_centre(s >> 2)
  z = ab + 20
  h = ptr32(s)[4]
  t = ptr32(s)[2]
  af = ptr32(ab)[14]
  c = h
  k = t
  b = 0
  n = ptr32(z)[0] >> 1
  g = 2
  d = x + 2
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
   n = ptr32(z)[0] - 1 >> 1
   g = -2
   c = c - (4 - ((ptr32(z)[0] & 1) << 1))
   e = e - 1
  c = (ptr32(z)[1] << 3) + t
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
  aa = 17 - (d - b)
  if aa < 0:
   aa = 0
  a = t
  while a < c:
   k = ptr32(a)[1]
   b = ptr32(a)[2]
   d = ptr32(a)[3]
   ptr32(a)[0] = ptr32(a)[0] >> aa
   ptr32(4 + a)[0] = k >> aa
   ptr32(8 + a)[0] = b >> aa
   ptr32(12 + a)[0] = d >> aa
   a = 16 + a
  w = (ptr32(z)[0] & -2) + h
  a = ptr32(z)[1]
  u = (a << 3) + t
  n = a << 1
  q = 12
 if ar:
  while 8 < n:
   a = t
   while a != u:
    c = w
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
 if ar:
  if n == 8:
   a = t
   while a < u:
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
   a = t
   while a < u:
    d = ptr32(a)[0]
    c = ptr32(a)[2]
    ptr32(a)[0] = d + c
    ptr32(8 + a)[0] = d - c
    d = ptr32(a)[1]
    c = ptr32(a)[3]
    ptr32(4 + a)[0] = d + c
    ptr32(12 + a)[0] = d - c
    a = 16 + a
  k = ptr32(z)[1] * 3 + w
  j = (ptr32(z)[1] << 1) + k
  a = ptr32(z)[1]
  b = j
  i = (a << 3) - 8
  m = b + a
 if ar:
  while b != m:
   n = ((ptr16(b)[0] ^ -1) & i) + t
   g = (ptr16(b)[1] & i) + t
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
 if ar:
  if af:
   au = 1
  else:
   av = 1
 if au:
  a = ptr32(z)[1]
  c = j
  b = a >> 1 << 3
  k = (a << 3) - 16
  a = t
  n = t + b
  while a < n:
   d = (ptr16(c)[0] & k) + t
   ptr32(4 + a)[0] = ptr32(d)[0]
   ptr32(a + b + 4)[0] = ptr32(d)[2]
   c = 2 + c
   a = 8 + a
  i = t + 4
  m = ptr32(z)[1] + j + 2
  o = (ptr32(z)[2] << 1) + m + 4
  q = ptr32(z)[1] + o + 3 & -4
  j = 0
  f = 0
  l = ptr16(m)[0] + 1
  a = ptr32(z)[1]
  if a < l:
   l = a
  h = 1
  p = ptr32(z)[2] + 2
 if au:
  while h < p:
   e = ptr16((h << 1) + m)[0] + l
   a = ptr32(z)[1]
   if a < e:
    e = a
   d = 0
   a = (l << 3) + i
   n = (e << 3) + i
   c = a
   while c < n:
    d = ptr32(c)[0] | d
    c = 8 + c
   b = 32
   c = int(uint(d) >> 16)
   if c:
    d = c
    b = 16
   c = int(uint(d) >> 8)
   if c:
    d = c
    b = b - 8
   c = int(uint(d) >> 4)
   if c:
    d = c
    b = b - 4
   c = int(uint(d) >> 2)
   if c:
    d = c
    b = b - 2
   c = int(uint(d) >> 1)
   if c:
    d = c
    b = b - 1
   g = 32 - (b - d)
   if 31 < g:
    g = 31
   k = 0
   b = 0
   c = o + l
   while a < n:
    d = ptr32(a)[0] << 10 >> g
    d = d * d
    k = k + d
    b = (ptr8(c)[0] * d >> 8) + b
    c = 1 + c
    a = 8 + a
   if 1 < h:
    a = g
    if a < f:
     a = f
    d = a - f
    c = a - g
    k = (j >> d >> d) + (k - b >> c >> c)
    n = (aa + a << 1) - 20
    d = 32
    c = k
    a = int(uint(c) >> 16)
    if a:
     c = a
     d = 16
    a = int(uint(c) >> 8)
    if a:
     c = a
     d = d - 8
    a = int(uint(c) >> 4)
    if a:
     c = a
     d = d - 4
    a = int(uint(c) >> 2)
    if a:
     c = a
     d = d - 2
    a = int(uint(c) >> 1)
    if a:
     c = a
     d = d - 1
    a = d - c
    if a == 32:
     a = ac
    else:
     c = int(uint(k << a) >> 16) & 32767
     a = ((31 - a + n << 10) + ((((32768 - c) * c >> 15) * (13858 - (5220 * c >> 15)) >> 15) + c + 16 >> 5)) * 22713 + 16384 >> 15
    a = (ptr16((h << 1) + q - 4)[0] << 16 >> 16) + a + ptr32(z)[4]
    c = ptr32(z)[3]
    if a < c:
     a = c
    if 32767 < a:
     a = 32767
    ptr16(ad)[0] = a
    ad = ad + 2
   l = e
   j = b
   f = g
   h = h + 1
 if av:
  p = ptr32(z)[1] + j + 2
  h = (ptr32(z)[2] << 1) + p + 4
  i = (ptr32(z)[1] << 3) - 8
  o = 0
  f = ptr32(z)[1] >> 1
  a = ptr16(p)[0] + 1
  c = ptr32(z)[1]
  if c < a:
   a = c
  m = 1
  q = ptr32(z)[2] + 2
  while m < q:
   l = ptr16((m << 1) + p)[0] + a
   c = ptr32(z)[1]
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
    e = t + 8 if c else t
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
     c = ac
    else:
     b = int(uint(n << c) >> 16) & 32767
     c = ((31 - c + aa << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5)) * 22713 + 16384 >> 15
    c = ptr32(z)[4] + c
    b = ptr32(z)[3]
    if c < b:
     c = b
    if 32767 < c:
     c = 32767
    ptr16(ad)[0] = c
    ad = ad + 2
   o = d
   m = m + 1
 if ap:
  c = ae
  if not (x | y) & 3:
   while c >= 4:
    a = ptr32(y)[1]
    ptr32(x)[0] = ptr32(y)[0]
    ptr32(x + 4)[0] = a
    y = y + 8
    x = x + 8
    c = c - 4
  a = 0
  while a < c:
   ptr16((a << 1) + x)[0] = ptr16((a << 1) + y)[0]
   a = 1 + a
  ptr32(ab + 100)[0] = ptr32(ab)[25] + ptr32(ab)[7]
  ptr32(ab + 92)[0] = ae
 if ao:
  if 1 < ptr32(s)[3] and not ptr32(r)[22]:
   a = r + 136
   c = ptr32(a)[0]
   ptr32(v + 8)[0] = ((ptr32(a)[1] + c if ptr32(a)[2] < 0 else c) << 1) + 1
   a = -5 if 256 >= ptr32(r)[30] and ptr8(a)[8] else 0
  else:
   a = 0
 return a

@micropython.viper
def _0_keep_reading(a: int) -> int:
 b = c = 0
 e = a << 2
 a = ptr32(e)[1]
 if ptr32(a)[27]:
  d = ptr32(a)[29]
  b = ptr32(a)[28]
  if d < 0 or b == -1:
   c = d
   if c < 0:
    c = 0 - c
   b = -1
  else:
   if b == -2:
    b = d
   c = d - b
   if c < 0:
    c = 0 - c
   b = (d - b >> 8) + b
  ptr32(112 + a)[0] = b
  if c >= ptr32(a)[27]:
   ptr32(108 + a)[0] = 0
 if not ptr32(a)[27]:
  d = ptr32(e)[2] + (ptr32(a)[6] << 3) - (ptr32(a)[5] << 1)
  f = ptr32(a)[31] + a + 136
  if ptr32(a)[19]:
   b = ptr32(a)[29]
   c = b >> 8
   ptr32(f + 8)[0] = ptr32(f)[2] | b
   if 256 >= ptr32(a)[30]:
    if b < 0:
     b = 0 - b
    ptr32(120 + a)[0] = b
   if c < 0:
    if ptr32(a)[24]:
     b = ptr32(a)[23] - ptr32(a)[24]
     if b < 0:
      b = 0
     g = ptr32(a)[23]
     while b < g:
      e = ptr16((b << 1) + d)[0]
      if 32767 < e:
       e = 32767
      ptr16((b << 1) + d)[0] = e
      b = 1 + b
     ptr32(96 + a)[0] = 0
    if c < -32768:
     ptr32(f)[0] = ptr32(f)[0] + 1
    if c < -32767:
     c = -32767
   else:
    if 65535 < c:
     c = 65535
     ptr32(f)[0] = ptr32(f)[0] + 1
    elif 32767 < c:
     ptr32(f + 4)[0] = ptr32(f)[1] + 1
    if ptr32(a)[24] or 32767 < c:
     ptr32(96 + a)[0] = ptr32(a)[24] + 1
  else:
   c = 40 + a
   b = ptr32(a)[29] - ptr32(c)[0]
   if uint(ptr16(c)[4]) < uint(b):
    ptr32(f)[0] = ptr32(f)[0] + 1
    b = 0 if b < 0 else ptr16(c)[4]
   c = (ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * b >> 15)
  b = ptr32(a)[23]
  if b < 0:
   b = 0
  ptr16((b << 1) + d)[0] = c
  ptr32(92 + a)[0] = ptr32(a)[23] + 1
 return 0

@micropython.viper
def _1_centre(a: int) -> int:
 b = c = 0
 a = a << 2
 g = ptr32(a)[1]
 c = ptr32(a)[2] + (ptr32(g)[6] << 3) - (ptr32(g)[5] << 1)
 a = c
 f = (ptr32(g)[5] << 1) + c
 b = f - (ptr32(g)[24] << 1)
 while a != b and ptr16(a)[0] << 16 >> 16 >= 0:
  a = 2 + a
 if a != b:
  a = ptr32(g)[23] - ptr32(g)[24]
  if a < 0:
   a = 0
  d = ptr32(g)[23]
  while a < d:
   b = ptr16((a << 1) + c)[0]
   if 32767 < b:
    b = 32767
   ptr16((a << 1) + c)[0] = b
   a = 1 + a
 else:
  e = 0
  d = 0
  a = c
  while a < f:
   b = ptr16(a)[0]
   e = e + b
   d = d | b
   a = 2 + a
  if ptr32(g)[21] < d:
   b = ptr32(g)[5]
   a = (b >> 1) + e
   d = b << 15
   e = 0
   b = 32768
   while b:
    if uint(a) >= uint(d):
     a = a - d
     e = e | b
    a = a << 1
    b = b >> 1
   b = e - ptr32(g)[20]
   while c < f:
    a = ptr16(c)[0] - b
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16(c)[0] = a
    c = 2 + c
 return 0
