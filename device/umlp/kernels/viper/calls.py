# Generated from kernels/source/calls.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def take(a: int) -> int:
 b = c = 0
 g = a
 y = 0
 z = 0
 aa = 0
 ab = 0
 ac = 0
 l = int(32767) << 16 | 65535
 r = 8388607
 s = 8388608
 v = 1048575
 u = 4194303
 w = int(16384) << 16
 b = ptr32(ptr32(g)[0] + (ptr32(g)[1] << 2))[0]
 a = ptr32(g)[5]
 e = ptr32(ptr32(g)[0])[4]
 while 1:
  if 3 & b:
   i = 0
   j = 0
   e = 0
  else:
   f = ptr32(b)[0]
   if f == ptr32(e)[7]:
    i = 2 if ptr32(b)[1] == a else 0
    j = 4
    e = 8 + b
   else:
    c = 0
    if f == ptr32(e)[2] or f == ptr32(e)[3]:
     i = 66
     j = 1
    elif f == ptr32(e)[6]:
     i = 2
     j = 4
    elif f == ptr32(e)[4] or f == ptr32(e)[5]:
     i = ptr32(b)[1] & 127
     f = i | 32
     if f == 102:
      j = 4
     elif f == 104:
      j = 2
     elif f == 98:
      j = 1
     elif f == 105 or f == 108:
      j = 4
     elif f == 100:
      j = 8
     else:
      i = 66 if i == 1 else 0
      j = 1
     c = (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(e)[5] else 0) * j
    else:
     i = 0
     j = 0
     e = 0
     break
    if ptr32(b)[2] != a:
     i = 0
    e = ptr32(b)[3] + c
  break
 f = -1
 if i == 66:
  y = 1
 else:
  z = 1
 if y:
  if ptr32(g)[9]:
   while 1:
    b = ptr32(g)[4]
    if not ptr32(g)[6]:
     a = e
     f = ptr32(g)[5] + e
     while a < f:
      ptr16(b)[0] = ptr8(a)[0] << 7
      b = 2 + b
      a = 1 + a
    elif e & 3:
     f = -1
     break
    else:
     a = e
     f = ptr32(g)[5] + e
     while a < f:
      ptr32(b)[0] = ptr32(a)[0]
      b = 4 + b
      a = 4 + a
    f = 0
    break
  elif ptr32(g)[6]:
   a = e
   ad = 0
   while 1:
    n = ptr32(g)[5] + a
    d = ptr32(g)[4]
    m = ptr32(g)[7]
    k = ptr32(g)[8]
    f = 0
    b = ptr32(g)[2]
    h = ptr32(g)[2] + ptr32(g)[3]
    while a != n:
     c = ptr8(b)[4] - 128
     c = (ptr8(a)[0] << c if uint(c) < uint(23) else int(32767) << 16 | 65535) - ptr32(b)[0]
     if uint(ptr16(b)[4]) < uint(c):
      f = -1
      ad = 1
      break
     c = ((ptr16(b)[5] << 16 >> 16) + ((ptr32(b)[1] >> 8) * c >> 15)) * m + k >> 15
     if c >> 8:
      c = int(uint((-1 ^ c) >> 31) >> 24)
     ptr8(d)[0] = c
     d = d + 1
     a = 1 + a
     b = 12 + b
     if b == h:
      b = ptr32(g)[2]
    if ad:
     break
    break
 if z:
  if i == 2 or i == 102:
   a = e
   n = ptr32(g)[6]
   ae = 0
   while 1:
    p = ptr32(g)[5] * j + a
    x = ptr32(ptr32(g)[0])[4]
    c = ptr32(g)[4]
    q = ptr32(g)[7]
    t = ptr32(g)[8]
    f = 0
    b = ptr32(g)[2]
    o = ptr32(g)[2] + ptr32(g)[3]
    while a != p:
     d = a
     k = ptr8(b)[4] - 128
     while 1:
      if i == 2:
       d = ptr32(d)[0]
       if d & 3 or ptr32(d)[0] != ptr32(x)[8]:
        d = l
        break
       d = d + 4
      h = ptr32(d)[0]
      m = h >> 23 & 255
      k = 150 - m - k
      d = (h & r) + s
      d = (0 - d if h < 0 else d) >> (k & 31)
      if uint(m - 1) >= uint(254) or uint(k - 1) >= uint(31):
       d = int(32767) << 16 | 65535 if h else 0
      break
     d = d - ptr32(b)[0]
     if uint(ptr16(b)[4]) < uint(d):
      f = -1
      ae = 1
      break
     d = (ptr16(b)[5] << 16 >> 16) + ((ptr32(b)[1] >> 8) * d >> 15)
     if n:
      d = d * q + t >> 15
      if d >> 8:
       d = int(uint((d ^ -1) >> 31) >> 24)
      ptr8(c)[0] = d
      c = 1 + c
     else:
      ptr16(c)[0] = d
      c = 2 + c
     a = j + a
     b = 12 + b
     if b == o:
      b = ptr32(g)[2]
    if ae:
     break
    break
 if f == -1 and i:
  aa = 1
 else:
  ab = 1
 if aa:
  k = ptr32(g)[6]
 if aa:
  ac = 1
 if ac:
  n = ptr32(g)[5] * j + e
  t = ptr32(ptr32(g)[0])[4]
  d = ptr32(g)[4]
  p = ptr32(g)[7]
  o = ptr32(g)[8]
  f = 0
  b = ptr32(g)[2]
  m = ptr32(g)[2] + ptr32(g)[3]
 if ac:
  af = 0
  while 1:
   while e != n:
    h = ptr8(b)[4] - 128
    c = e
    a = i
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
       if not 3 & a and ptr32(a)[0] == ptr32(t)[8]:
        c = 4 + a
        a = 102
       elif not 3 & a and ptr32(a)[0] == ptr32(t)[9]:
        c = (ptr32(t)[10] >> 1) + a
        a = 100
       else:
        c = 0
        a = l
        break
      if a == 102:
       a = ptr32(c)[0]
       while 1:
        c = r & a
        q = a >> 23 & 255
        if uint(q - 1) < uint(254):
         c = s + c
        elif not q:
         q = 1
        elif not c:
         c = 1
         q = 1024
        else:
         c = 0
         a = l
         break
        c = 0 - c if a < 0 else c
        a = q - 150
        break
      elif a == 100:
       a = ptr32(c)[1]
       q = ptr32(c)[0]
       c = (v & a) << 10 | int(uint(q) >> 22)
       x = q & u
       q = a >> 20 & 2047
       if q == 2047 and x | c:
        c = 0
        a = l
       else:
        if q:
         c = w + c
        if a < 0:
         c = 0 - c - 1 if x else 0 - c
        a = q - 1053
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
    if a == l:
     a = l
    else:
     a = h + a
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
    h = ptr16(b)[4]
    c = a - ptr32(b)[0]
    if uint(h) < uint(c):
     if a == l:
      f = -1
      ac = 0
      af = 1
      break
     c = 0 if c < 0 else h
     f = f + 1
    a = (ptr16(b)[5] << 16 >> 16) + ((ptr32(b)[1] >> 8) * c >> 15)
    if k:
     a = p * a + o >> 15
     if a >> 8:
      a = int(uint((-1 ^ a) >> 31) >> 24)
     ptr8(d)[0] = a
     d = d + 1
    else:
     ptr16(d)[0] = a
     d = d + 2
    e = e + j
    b = 12 + b
    if b == m:
     b = ptr32(g)[2]
   if af:
    break
   break
 if ac:
  pass
 if aa:
  pass
 if f == -1:
  b = -1 if not ptr32(g)[1] else -2
 else:
  ptr32(ptr32(g)[0] + 8)[0] = (f << 1) + 1
  b = 0
 return b

@micropython.viper
def choose(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[1]
 c = ptr16(e)[0] << 16 >> 16
 f = e
 a = e + 2
 d = (ptr32(g)[2] << 1) + e
 while a < d:
  b = ptr16(a)[0] << 16 >> 16
  if c < b:
   c = b
   f = a
  a = 2 + a
 a = f - e >> 1
 if ptr32(g)[2] == 1 and ptr32(g)[3] < c:
  a = 1
 ptr32(ptr32(g)[0] + 4)[0] = (a << 1) + 1
 return 0

@micropython.viper
def compare(a: int) -> int:
 b = c = 0
 g = a
 c = ptr32(g)[1]
 e = 0
 d = 0
 b = ptr32(g)[0]
 f = ptr32(g)[0] + (ptr32(g)[2] << 1)
 while b < f:
  a = (ptr16(b)[0] << 16 >> 16) - (ptr16(c)[0] << 16 >> 16)
  a = a * a
  e = (65535 & a) + e
  d = int(uint(a) >> 16) + d
  c = 2 + c
  b = 2 + b
 ptr32(ptr32(g)[3])[0] = e
 ptr32(ptr32(g)[3] + 4)[0] = d
 return 0

@micropython.viper
def deliver(a: int) -> int:
 b = c = 0
 c = ptr32(a)[0]
 b = ptr32(c)[1]
 e = ptr32(a)[2]
 f = ptr32(a)[3]
 d = ptr32(a)[4]
 c = ptr32(c)[4]
 if 3 & b:
  b = 0
 else:
  if ptr32(b)[0] != ptr32(c)[4] and ptr32(b)[0] != ptr32(c)[5]:
   b = 0
  elif ptr32(b)[1] & 127 != e or ptr32(b)[2] != d:
   b = 0
  else:
   b = ptr32(b)[3] + (int(uint(ptr32(b)[1]) >> 8) if ptr32(b)[0] == ptr32(c)[5] else 0) * f
 if not b:
  return -2
 e = ptr32(a)[1]
 d = ptr32(a)[3] * ptr32(a)[4]
 a = e
 c = (d & -4) + e
 while a < c:
  ptr32(b)[0] = ptr32(a)[0]
  b = 4 + b
  a = 4 + a
 if d & 2:
  ptr16(b)[0] = ptr16(e + d - 2)[0]
 return 0

@micropython.viper
def softmax(a: int) -> int:
 b = c = 0
 i = a
 f = ptr32(i)[0]
 g = ptr32(i)[0] + (ptr32(i)[1] << 1)
 c = -32768
 b = f
 while b < g:
  a = ptr16(b)[0] << 16 >> 16
  if c < a:
   c = a
  b = 2 + b
 b = 0
 d = f
 while d < g:
  e = ptr32(i)[2]
  a = c - (ptr16(d)[0] << 16 >> 16) << ptr32(i)[3]
  if 24575 < a:
   a = 24575
  e = (a >> 7 << 1) + e
  h = ptr16(e)[0]
  a = h - ((h - ptr16(e)[1]) * (127 & a) >> 7)
  ptr16(d)[0] = a
  b = b + a
  d = d + 2
 d = 15
 while b >> 16:
  b = b >> 1
  d = d + 1
 e = 0
 c = 32768
 a = 32768
 while a:
  if c >= b:
   c = c - b
   e = e | a
  c = c << 1
  a = a >> 1
 while f < g:
  b = ptr16(f)[0] * e >> d
  ptr16(f)[0] = b - (b >> 15)
  f = f + 2
 return 0

@micropython.viper
def unscale(a: int) -> int:
 b = c = 0
 i = a
 c = ptr32(i)[2]
 j = ptr32(i)[2] + ptr32(i)[3]
 g = ptr32(i)[4]
 d = ptr32(i)[0]
 k = ptr32(i)[0] + (ptr32(i)[1] << 1)
 while d < k:
  b = ptr32(c)[1]
  a = ptr16(d)[0] << 16 >> 16
  e = ptr32(c)[0] + ((b >> 16) * a + ((65535 & b) * a >> 16))
  a = 0 - ptr32(c)[2]
  if not e:
   a = 0
  else:
   h = 149 + a
   if e < 0:
    e = 0 - e
    h = h + 256
   f = 32
   b = e
   a = int(uint(b) >> 16)
   if a:
    b = a
    f = 16
   a = int(uint(b) >> 8)
   if a:
    b = a
    f = f - 8
   a = int(uint(b) >> 4)
   if a:
    b = a
    f = f - 4
   a = int(uint(b) >> 2)
   if a:
    b = a
    f = f - 2
   a = int(uint(b) >> 1)
   if a:
    b = a
    f = f - 1
   a = f - b - 8
   a = (h - a << 23) + (e << a)
  ptr32(g)[0] = a
  g = g + 4
  c = 12 + c
  if c == j:
   c = ptr32(i)[2]
  d = d + 2
 return 0
