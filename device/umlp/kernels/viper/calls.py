# Generated from kernels/source/calls.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def take(a: int) -> int:
 b = c = 0
 l = a
 z = 0
 aa = 0
 ab = 0
 ac = 0
 ad = 0
 ae = 0
 q = int(-32768) << 16
 t = int(32640) << 16
 s = 8388607
 w = 8388608
 v = 1048575
 u = 4194303
 x = int(16384) << 16
 c = ptr32(ptr32(l)[0] + (ptr32(l)[1] << 2))[0]
 a = ptr32(l)[5]
 b = ptr32(ptr32(l)[0])[4]
 while 1:
  if 3 & c:
   n = 0
   o = 0
   i = 0
  else:
   d = ptr32(c)[0]
   e = 0
   if d == ptr32(b)[2] or d == ptr32(b)[3]:
    n = 66
    o = 1
   elif d == ptr32(b)[6]:
    n = 2
    o = 4
   elif d == ptr32(b)[7]:
    n = 2 if ptr32(c)[1] == a else 0
    o = 4
    i = 8 + c
    break
   elif d == ptr32(b)[4] or d == ptr32(b)[5]:
    n = ptr32(c)[1] & 127
    d = n | 32
    if d == 102:
     o = 4
    elif d == 104:
     o = 2
    elif d == 98:
     o = 1
    elif d == 105 or d == 108:
     o = 4
    elif d == 100:
     o = 8
    else:
     n = 66 if n == 1 else 0
     o = 1
    e = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(b)[5] else 0) * o
   else:
    n = 0
    o = 0
    i = 0
    break
   if ptr32(c)[2] != a:
    n = 0
   i = ptr32(c)[3] + e
  break
 c = -1
 if n == 66:
  z = 1
 else:
  aa = 1
 if z:
  if ptr32(l)[9]:
   while 1:
    c = ptr32(l)[4]
    if ptr32(l)[9] != 2:
     if not ptr32(l)[6]:
      b = i
      a = ptr32(l)[5] + i
      while b < a:
       ptr16(c)[0] = ptr8(b)[0] << 7
       c = 2 + c
       b = 1 + b
     elif i & 3:
      c = -1
      break
     else:
      b = i
      a = ptr32(l)[5] + i
      while b < a:
       ptr32(c)[0] = ptr32(b)[0]
       c = 4 + c
       b = 4 + b
    c = 0
    break
  elif ptr32(l)[6]:
   d = i
   af = 0
   while 1:
    b = ptr32(l)[4]
    k = ptr32(l)[7]
    j = ptr32(l)[8]
    h = ptr32(l)[2] + ptr32(l)[3]
    m = ptr32(l)[5] + b
    while b != m:
     c = ptr32(l)[2]
     while 1:
      a = ptr32(c)[1]
      g = ptr8(d)[0]
      d = d + 1
      e = (255 & a) - 128
      if uint(e) >= uint(23):
       break
      f = ptr16(c)[5] << 16 >> 16
      e = (g << e) - ptr32(c)[0]
      if uint(ptr16(c)[4]) < uint(e):
       break
      a = (((a >> 8) * e >> 15) + f) * k + j >> 15
      if a >> 8:
       a = int(uint((-1 ^ a) >> 31) >> 24)
      ptr8(b)[0] = a
      b = 1 + b
      c = 12 + c
      if c == h:
       break
     if c != h:
      c = -1
      af = 1
      break
    if af:
     break
    c = 0
    break
 if aa:
  if n == 2 and ptr32(l)[6]:
   ab = 1
  else:
   ac = 1
 if ab:
  e = i
  ag = 0
  while 1:
   a = ptr32(l)[4]
   k = ptr32(l)[7]
   j = ptr32(l)[8]
   h = ptr32(l)[2] + ptr32(l)[3]
   m = ptr32(ptr32(ptr32(l)[0])[4])[8]
   p = ptr32(l)[5] + a
   while a != p:
    c = ptr32(l)[2]
    while 1:
     f = ptr32(c)[1]
     d = ptr32(e)[0]
     e = e + 4
     if d & 3:
      break
     b = ptr32(d)[1]
     if ptr32(d)[0] != m:
      break
     if b:
      d = b >> 23 & 255
      g = 278 - ((f & 255) + d)
      d = d - 1
      if uint(d) >= uint(254) or uint(g) >= uint(32):
       break
      b = b - (d << 23)
      if b < 0:
       b = q - b
      b = b >> g
     d = ptr16(c)[5] << 16 >> 16
     b = b - ptr32(c)[0]
     if uint(ptr16(c)[4]) < uint(b):
      break
     b = (((f >> 8) * b >> 15) + d) * k + j >> 15
     if b >> 8:
      b = int(uint((-1 ^ b) >> 31) >> 24)
     ptr8(a)[0] = b
     a = 1 + a
     c = 12 + c
     if c == h:
      break
    if c != h:
     c = -1
     ag = 1
     break
   if ag:
    break
   c = 0
   break
 if ac:
  if n == 2 or n == 102:
   d = i
   k = 1 if n == 2 else 0
   j = ptr32(l)[6]
   ah = 0
   while 1:
    b = ptr32(l)[4]
    p = ptr32(l)[7]
    m = ptr32(l)[8]
    h = ptr32(l)[2] + ptr32(l)[3]
    r = ptr32(ptr32(ptr32(l)[0])[4])[8]
    y = (ptr32(l)[5] if j else ptr32(l)[5] << 1) + b
    while b != y:
     c = ptr32(l)[2]
     while 1:
      f = ptr32(c)[1]
      if k:
       e = ptr32(d)[0]
       d = d + 4
       if e & 3:
        break
       a = ptr32(e)[1]
       if ptr32(e)[0] != r:
        break
      else:
       a = ptr32(d)[0]
       d = d + 4
      if a:
       e = a >> 23 & 255
       g = 278 - ((f & 255) + e)
       e = e - 1
       if uint(e) >= uint(254) or uint(g) >= uint(32):
        break
       a = a - (e << 23)
       if a < 0:
        a = q - a
       a = a >> g
      e = ptr16(c)[5] << 16 >> 16
      a = a - ptr32(c)[0]
      if uint(ptr16(c)[4]) < uint(a):
       break
      a = ((f >> 8) * a >> 15) + e
      if j:
       a = p * a + m >> 15
       if a >> 8:
        a = int(uint((-1 ^ a) >> 31) >> 24)
       ptr8(b)[0] = a
       b = 1 + b
      else:
       ptr16(b)[0] = a
       b = 2 + b
      c = 12 + c
      if c == h:
       break
     if c != h:
      c = -1
      ah = 1
      break
    if ah:
     break
    c = 0
    break
 if c == -1 and n:
  ad = 1
 else:
  ae = 1
 if ad:
  g = ptr32(l)[5] * o + i
  q = ptr32(ptr32(l)[0])[4]
  b = ptr32(l)[4]
  m = ptr32(l)[7]
  k = ptr32(l)[8]
  j = ptr32(l)[6]
  c = ptr32(l)[2]
  h = ptr32(l)[2] + ptr32(l)[3]
  f = 0
 if ad:
  while i != g:
   e = ptr8(c)[4] - 128
   d = i
   a = n
   while 1:
    if a == 104:
     d = ptr16(d)[0] << 16 >> 16
     a = 0
    else:
     if a == 2:
      a = ptr32(d)[0]
      if 1 & a:
       d = a >> 1
       a = 0
       break
      if 3 & a == 2:
       a = 3
      elif ptr32(a)[0] == ptr32(q)[8]:
       d = 4 + a
       a = 102
      elif ptr32(a)[0] == ptr32(q)[9]:
       d = (ptr32(q)[10] >> 1) + a
       a = 100
      else:
       d = 0
       a = 2048
       break
     if a == 102 or a == 3:
      d = ptr32(d)[0]
      if a == 3:
       a = d + t & -4
       d = a >> 2 & ptr32(q)[14] >> 1 | a
      while 1:
       a = d & s
       p = d >> 23 & 255
       if uint(p - 1) < uint(254):
        a = w + a
       elif not p:
        p = 1
       elif not a:
        a = 1
        p = 1024
       else:
        d = 0
        a = 2048
        break
       d = 0 - a if d < 0 else a
       a = p - 150
       break
     elif a == 100:
      a = ptr32(d)[1]
      p = ptr32(d)[0]
      d = (v & a) << 10 | int(uint(p) >> 22)
      r = p & u
      p = a >> 20 & 2047
      if p == 2047 and d | r:
       d = 0
       a = 2048
      else:
       if p:
        d = d + x
       if a < 0:
        d = 0 - d - 1 if r else 0 - d
       a = p - 1053
     else:
      if a == 66 or a == 4:
       d = ptr8(d)[0]
       a = 0 if a == 66 else 8
      elif a == 98:
       d = ptr8(d)[0] << 24 >> 24
       a = 0
      elif a == 72:
       d = ptr16(d)[0]
       a = 0
      else:
       d = ptr32(d)[0]
       if d < 0 and not 32 & a:
        d = int(uint(d) >> 1)
        a = 1
       else:
        a = 0
    break
   if a == 2048:
    a = 0
    d = 0
   else:
    a = e + a
    if a < 0:
     a = 0 - a
     if 31 < a:
      a = 31
     a = d >> a
    elif 30 >= a and uint((d >> 30 - a) + 1) < uint(2):
     a = d << a
    elif not d:
     a = 0
    else:
     a = 1073741823 if 0 < d else int(-16384) << 16
    d = 1
   if not d:
    break
   d = ptr16(c)[4]
   a = a - ptr32(c)[0]
   if uint(d) < uint(a):
    a = 0 if a < 0 else d
    f = f + 1
   a = (ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * a >> 15)
   if j:
    a = m * a + k >> 15
    if a >> 8:
     a = int(uint((-1 ^ a) >> 31) >> 24)
    ptr8(b)[0] = a
    b = 1 + b
   else:
    ptr16(b)[0] = a
    b = 2 + b
   i = i + o
   c = 12 + c
   if c == h:
    c = ptr32(l)[2]
 if ad:
  c = f if i == g else -1
 if c == -1:
  c = -1 if not ptr32(l)[1] else -2
 else:
  ptr32(ptr32(l)[0] + 8)[0] = (c << 1) + 1
  c = 0
 return c

@micropython.viper
def choose(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[1]
 h = ptr32(g)[3]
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
 if h < c:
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
 c = 32768
 e = 0
 a = 32768
 while a:
  if uint(c) >= uint(b):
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
