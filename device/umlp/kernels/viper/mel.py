# Generated from kernels/source/mel.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def begin(a: int) -> int:
 b = c = 0
 c = a
 e = ptr32(c)[0]
 a = ptr32(c)[2]
 ptr32(80 + a)[0] = 0
 b = ptr32(e)[0]
 f = ptr32(a)[15]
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
  f = (ptr32(a)[14] << 1) + b
  if (ptr16(f)[0] << 16 >> 16) + (ptr16(f)[1] << 16 >> 16 << 15) == ptr32(a)[16]:
   c = ptr32(c)[3]
   d = ptr32(a)[14]
   a = 0
   while a < d:
    ptr16((a << 1) + c)[0] = ptr16((a << 1) + b)[0]
    a = 1 + a
   ptr32(e + 8)[0] = (ptr16(f)[2] << 1) + 1
   return 0
 b = ptr32(a)[13]
 ptr32(80 + a)[0] = b
 ptr32(120 + a)[0] = b
 ptr32(a)[0] = 0
 ptr32(84 + a)[0] = 0
 ptr32(88 + a)[0] = 0
 ptr32(92 + a)[0] = 0
 ptr32(112 + a)[0] = 0
 a = 124 + a
 ptr32(a)[0] = 0
 ptr32(4 + a)[0] = 0
 ptr32(8 + a)[0] = 0
 return ptr32(c)[4]

@micropython.viper
def listen(a: int) -> int:
 b = c = 0
 t = a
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
 aq = 0
 ar = 0
 l = int(32640) << 16
 h = 8388607
 i = 8388608
 j = 1048575
 f = 4194303
 m = int(16384) << 16
 ac = -1048576
 v = ptr32(t)[0]
 r = ptr32(t)[1]
 if not ptr32(r)[20]:
  af = 1
 else:
  ag = 1
 if af:
  a = 0
 if ag:
  a = ptr32(v)[0]
  b = ptr32(t)[3]
  k = ptr32(v)[4]
  n = b
  if not b and not 3 & a:
   n = ptr32(a)[1] if ptr32(a)[0] == ptr32(k)[7] else ptr32(a)[2]
  while 1:
   if 3 & a:
    c = 0
    d = 0
    a = 0
   else:
    c = ptr32(a)[0]
    g = 0
    if c == ptr32(k)[2] or c == ptr32(k)[3]:
     c = 66
     d = 1
    elif c == ptr32(k)[6]:
     c = 2
     d = 4
    elif c == ptr32(k)[7]:
     c = 2 if ptr32(a)[1] == n else 0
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
     g = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(k)[5] else 0) * d
    else:
     c = 0
     d = 0
     a = 0
     break
    if ptr32(a)[2] != n:
     c = 0
    a = ptr32(a)[3] + g
   break
  if b or not c:
   pass
  else:
   b = ptr32(r)[2]
   if not b:
    c = 0 if d == 1 else c
   else:
    n = n * d
    if c == 2 or b - 1 & n or 1 & a and 1 < b:
     c = 0
     d = 0
     a = 0
     n = 0
    else:
     c = ptr32(r)[3]
     k = b - 2
     if k < 0:
      k = 0
     d = b
     a = k + a
     n = n >> (b >> 1)
 if ag:
  if not c:
   ah = 1
  else:
   ai = 1
 if ah:
  a = -3 if not ptr32(t)[3] else -1
 if ai:
  if ptr32(t)[3] == 1:
   b = 0
  else:
   b = ptr32(r)[0]
   if n < b:
    b = n
  k = ptr32(r)[24]
  g = n - b
  if g < k:
   k = g
  ptr32(r + 96)[0] = ptr32(r)[24] - k
  b = k + b
  ptr32(r)[0] = b
  p = ptr32(t)[2] + (ptr32(r)[5] << 3) - (ptr32(r)[4] << 1)
  a = d * b + a
  o = ptr32(r)[21]
  k = n - b
  b = ptr32(r)[20]
  if b < k:
   k = b
  b = ptr32(r)[30]
  if b < k:
   k = b
  b = ptr32(r)[4] - o
  if b < k:
   k = b
  e = 0
 if ai:
  if (c == 72 or c == 104 and not ptr32(r)[22]) and ptr32(r)[17] and not ptr32(r)[25]:
   aj = 1
  else:
   ak = 1
 if aj:
  g = 0 - ptr32(r)[21]
  if g < 0:
   g = 0
  if k < g:
   g = k
  a = d * g + a
  b = (ptr32(r)[21] + g << 1) + p
  g = k - g
  if c == 72:
   c = 0
   while c < g:
    ptr16((c << 1) + b)[0] = ptr16((c << 1) + a)[0]
    c = 1 + c
   ptr32(r + 88)[0] = ptr32(r)[22] + k
  else:
   while g >= 4:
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
    g = g - 4
   while g >= 1:
    c = ptr16(a)[0] << 16 >> 16
    a = d + a
    ptr16(b)[0] = c - (32767 + c >> 31)
    b = 2 + b
    g = g - 1
  ptr32(r + 84)[0] = ptr32(r)[21] + k
  ptr32(r)[0] = ptr32(r)[0] + k
 if ak:
  pass
 if ak:
  al = 1
 if al:
  g = ptr32(t)[1]
  q = ptr32(ptr32(t)[0])[4]
  p = 8 if ptr32(g)[17] else ptr8(g + 40)[0] - 128
 if al:
  at = 0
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
        s = e >> 23 & 255
        if uint(s - 1) < uint(254):
         b = i + b
        elif not s:
         s = 1
        elif not b:
         b = 1
         s = 1024
        else:
         e = 0
         b = 2048
         break
        e = 0 - b if e < 0 else b
        b = s - 150
        break
      elif b == 100:
       b = ptr32(e)[1]
       s = ptr32(e)[0]
       e = (j & b) << 10 | int(uint(s) >> 22)
       u = s & f
       s = b >> 20 & 2047
       if s == 2047 and e | u:
        e = 0
        b = 2048
       else:
        if s:
         e = e + m
        if b < 0:
         e = 0 - e - 1 if u else 0 - e
        b = s - 1053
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
     al = 0
     at = 1
     break
    if ptr32(g)[17]:
     e = b
     if e < 0:
      e = 0 - e
     e = 1 if e >> 25 else 0
    else:
     e = 0
    if e:
     e = -5
     al = 0
     at = 1
     break
    a = d + a
    ptr32(g)[0] = ptr32(g)[0] + 1
    ptr32(g + 108)[0] = b
    _0_keep_reading(t >> 2)
    k = k - 1
   if at:
    break
   e = 0
   break
 if ak:
  pass
 if ai:
  ptr32(r + 80)[0] = ptr32(r)[20] - (ptr32(r)[21] - o)
  ptr32(r + 120)[0] = ptr32(r)[30] - (ptr32(r)[21] - o)
  ptr32(r + 4)[0] = n - ptr32(r)[0]
 if ai:
  if e:
   am = 1
  else:
   an = 1
 if am:
  a = -4 if e == -1 and not ptr32(t)[3] else e
 if an:
  if ptr32(r)[21] == ptr32(r)[4]:
   ao = 1
  else:
   ap = 1
 if ao:
  ab = ptr32(t)[1]
  x = ptr32(t)[2] + (ptr32(ab)[5] << 3) - (ptr32(ab)[4] << 1)
  ae = ptr32(ab)[4] - ptr32(ab)[12]
  y = (ptr32(ab)[4] << 1) + x
  ad = ptr32(t)[5] + (ptr32(ab)[23] << 1)
  c = y
  d = (ptr32(ab)[12] << 1) + x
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
  a = ptr32(ab)[22]
  c = ptr32(ab)[4]
  if c < a:
   a = c
  ptr32(ab + 88)[0] = a
 if ao:
  if uint(ptr32(ab)[23]) < uint(ptr32(ab)[14]):
   aq = 1
  else:
   ar = 1
 if aq:
  if ptr32(ab)[17]:
   _1_centre(t >> 2)
  z = ab + 16
  h = ptr32(t)[4]
  s = ptr32(t)[2]
  c = h
  k = s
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
  c = (ptr32(z)[1] << 3) + s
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
  a = s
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
  u = (a << 3) + s
  n = a << 1
  q = 12
 if aq:
  while 8 < n:
   a = s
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
 if aq:
  if n == 8:
   a = s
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
   a = s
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
 if aq:
  while b != m:
   n = ((ptr16(b)[0] ^ -1) & i) + s
   g = (ptr16(b)[1] & i) + s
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
 if aq:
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
    e = s + 8 if c else s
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
 if ao:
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
  ptr32(ab + 92)[0] = ptr32(ab)[23] + ptr32(ab)[6]
  ptr32(ab + 84)[0] = ae
 if an:
  if 1 < ptr32(t)[3] and not ptr32(r)[20]:
   a = r + 124
   c = ptr32(a)[0]
   ptr32(v + 8)[0] = ((ptr32(a)[1] + c if ptr32(a)[2] < 0 else c) << 1) + 1
   a = -5 if 256 >= ptr32(r)[28] and ptr8(a)[8] else 0
  else:
   a = 0
 return a

@micropython.viper
def _0_keep_reading(a: int) -> int:
 b = c = 0
 e = a << 2
 a = ptr32(e)[1]
 if ptr32(a)[25]:
  d = ptr32(a)[27]
  b = ptr32(a)[26]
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
  ptr32(104 + a)[0] = b
  if c >= ptr32(a)[25]:
   ptr32(100 + a)[0] = 0
 if not ptr32(a)[25]:
  d = ptr32(e)[2] + (ptr32(a)[5] << 3) - (ptr32(a)[4] << 1)
  f = ptr32(a)[29] + a + 124
  if ptr32(a)[17]:
   b = ptr32(a)[27]
   c = b >> 8
   ptr32(f + 8)[0] = ptr32(f)[2] | b
   if 256 >= ptr32(a)[28]:
    if b < 0:
     b = 0 - b
    ptr32(112 + a)[0] = b
   if c < 0:
    if ptr32(a)[22]:
     b = ptr32(a)[21] - ptr32(a)[22]
     if b < 0:
      b = 0
     g = ptr32(a)[21]
     while b < g:
      e = ptr16((b << 1) + d)[0]
      if 32767 < e:
       e = 32767
      ptr16((b << 1) + d)[0] = e
      b = 1 + b
     ptr32(88 + a)[0] = 0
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
    if ptr32(a)[22] or 32767 < c:
     ptr32(88 + a)[0] = ptr32(a)[22] + 1
  else:
   c = 36 + a
   b = ptr32(a)[27] - ptr32(c)[0]
   if uint(ptr16(c)[4]) < uint(b):
    ptr32(f)[0] = ptr32(f)[0] + 1
    b = 0 if b < 0 else ptr16(c)[4]
   c = (ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * b >> 15)
  b = ptr32(a)[21]
  if b < 0:
   b = 0
  ptr16((b << 1) + d)[0] = c
  ptr32(84 + a)[0] = ptr32(a)[21] + 1
 return 0

@micropython.viper
def _1_centre(a: int) -> int:
 b = c = 0
 a = a << 2
 g = ptr32(a)[1]
 c = ptr32(a)[2] + (ptr32(g)[5] << 3) - (ptr32(g)[4] << 1)
 a = c
 f = (ptr32(g)[4] << 1) + c
 b = f - (ptr32(g)[22] << 1)
 while a != b and ptr16(a)[0] << 16 >> 16 >= 0:
  a = 2 + a
 if a != b:
  a = ptr32(g)[21] - ptr32(g)[22]
  if a < 0:
   a = 0
  d = ptr32(g)[21]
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
  if ptr32(g)[19] < d:
   b = ptr32(g)[4]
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
   b = e - ptr32(g)[18]
   while c < f:
    a = ptr16(c)[0] - b
    if a << 16 >> 16 != a:
     a = -32768 if a < 0 else 32767
    ptr16(c)[0] = a
    c = 2 + c
 return 0
