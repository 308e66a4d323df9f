# Generated from kernels/source/calls.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def take(a: int) -> int:
 b = c = 0
 f = a
 y = 0
 z = 0
 aa = 0
 ab = 0
 r = 8388607
 s = 8388608
 t = int(32640) << 16
 v = 1048575
 u = 4194303
 w = int(16384) << 16
 c = ptr32(ptr32(f)[0] + (ptr32(f)[1] << 2))[0]
 a = ptr32(f)[5]
 d = ptr32(ptr32(f)[0])[4]
 while 1:
  if 3 & c:
   i = 0
   j = 0
   d = 0
  else:
   b = ptr32(c)[0]
   e = 0
   if b == ptr32(d)[2] or b == ptr32(d)[3]:
    i = 66
    j = 1
   elif b == ptr32(d)[6]:
    i = 2
    j = 4
   elif b == ptr32(d)[7]:
    i = 2 if ptr32(c)[1] == a else 0
    j = 4
    d = 8 + c
    break
   elif b == ptr32(d)[4] or b == ptr32(d)[5]:
    i = ptr32(c)[1] & 127
    b = i | 32
    if b == 102:
     j = 4
    elif b == 104:
     j = 2
    elif b == 98:
     j = 1
    elif b == 105 or b == 108:
     j = 4
    elif b == 100:
     j = 8
    else:
     i = 66 if i == 1 else 0
     j = 1
    e = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(d)[5] else 0) * j
   else:
    i = 0
    j = 0
    d = 0
    break
   if ptr32(c)[2] != a:
    i = 0
   d = ptr32(c)[3] + e
  break
 c = -1
 if i == 66:
  y = 1
 else:
  z = 1
 if y:
  if ptr32(f)[9]:
   while 1:
    c = ptr32(f)[4]
    if ptr32(f)[9] != 2:
     if not ptr32(f)[6]:
      a = d
      b = ptr32(f)[5] + d
      while a < b:
       ptr16(c)[0] = ptr8(a)[0] << 7
       c = 2 + c
       a = 1 + a
     elif d & 3:
      c = -1
      break
     else:
      a = d
      b = ptr32(f)[5] + d
      while a < b:
       ptr32(c)[0] = ptr32(a)[0]
       c = 4 + c
       a = 4 + a
    c = 0
    break
  elif ptr32(f)[6]:
   b = d
   h = ptr32(f)[5] + b
   e = ptr32(f)[4]
   m = ptr32(f)[7]
   l = ptr32(f)[8]
   n = 0
   c = ptr32(f)[2]
   k = ptr32(f)[2] + ptr32(f)[3]
   while b != h:
    a = ptr8(c)[4] - 128
    if uint(a) >= uint(23):
     a = 0
     g = 0
    else:
     a = ptr8(b)[0] << a
     g = 1
    if not g:
     break
    a = a - ptr32(c)[0]
    if uint(ptr16(c)[4]) < uint(a):
     break
    a = ((ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * a >> 15)) * m + l >> 15
    if a >> 8:
     a = int(uint((-1 ^ a) >> 31) >> 24)
    ptr8(e)[0] = a
    e = e + 1
    b = 1 + b
    c = 12 + c
    if c == k:
     c = ptr32(f)[2]
   c = n if b == h else -1
 if z:
  if i == 2 or i == 102:
   a = d
   m = ptr32(f)[6]
   k = ptr32(f)[5] * j + a
   q = ptr32(ptr32(f)[0])[4]
   e = ptr32(f)[4]
   o = ptr32(f)[7]
   n = ptr32(f)[8]
   p = 0
   c = ptr32(f)[2]
   l = ptr32(f)[2] + ptr32(f)[3]
   while a != k:
    b = a
    h = ptr8(c)[4] - 128
    while 1:
     if i == 2:
      b = ptr32(b)[0]
      if 3 & b or ptr32(b)[0] != ptr32(q)[8]:
       b = 0
       g = 0
       break
      b = 4 + b
     g = ptr32(b)[0]
     b = g >> 23 & 255
     h = 150 - b - h
     if uint(b - 1) >= uint(254) or uint(h - 1) >= uint(31):
      b = 0
      g = 1 if not g else 0
     else:
      b = (g & r) + s
      b = (0 - b if g < 0 else b) >> h
      g = 1
     break
    if not g:
     break
    b = b - ptr32(c)[0]
    if uint(ptr16(c)[4]) < uint(b):
     break
    b = (ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * b >> 15)
    if m:
     b = o * b + n >> 15
     if b >> 8:
      b = int(uint((-1 ^ b) >> 31) >> 24)
     ptr8(e)[0] = b
     e = e + 1
    else:
     ptr16(e)[0] = b
     e = e + 2
    a = j + a
    c = 12 + c
    if c == l:
     c = ptr32(f)[2]
   c = p if a == k else -1
 if c == -1 and i:
  aa = 1
 else:
  ab = 1
 if aa:
  m = ptr32(f)[6]
  k = ptr32(f)[5] * j + d
  q = ptr32(ptr32(f)[0])[4]
  e = ptr32(f)[4]
  o = ptr32(f)[7]
  n = ptr32(f)[8]
  h = 0
  c = ptr32(f)[2]
  l = ptr32(f)[2] + ptr32(f)[3]
 if aa:
  while d != k:
   g = ptr8(c)[4] - 128
   b = d
   a = i
   while 1:
    if a == 104:
     b = ptr16(b)[0] << 16 >> 16
     a = 0
    else:
     if a == 2:
      a = ptr32(b)[0]
      if 1 & a:
       b = a >> 1
       a = 0
       break
      if 3 & a == 2:
       a = 3
      elif ptr32(a)[0] == ptr32(q)[8]:
       b = 4 + a
       a = 102
      elif ptr32(a)[0] == ptr32(q)[9]:
       b = (ptr32(q)[10] >> 1) + a
       a = 100
      else:
       b = 0
       a = 2048
       break
     if a == 102 or a == 3:
      b = ptr32(b)[0]
      if a == 3:
       a = t + b & -4
       b = a >> 2 & ptr32(q)[14] >> 1 | a
      while 1:
       a = r & b
       p = b >> 23 & 255
       if uint(p - 1) < uint(254):
        a = s + a
       elif not p:
        p = 1
       elif not a:
        a = 1
        p = 1024
       else:
        b = 0
        a = 2048
        break
       b = 0 - a if b < 0 else a
       a = p - 150
       break
     elif a == 100:
      a = ptr32(b)[1]
      p = ptr32(b)[0]
      b = (v & a) << 10 | int(uint(p) >> 22)
      x = p & u
      p = a >> 20 & 2047
      if p == 2047 and x | b:
       b = 0
       a = 2048
      else:
       if p:
        b = w + b
       if a < 0:
        b = 0 - b - 1 if x else 0 - b
       a = p - 1053
     else:
      if a == 66 or a == 4:
       b = ptr8(b)[0]
       a = 0 if a == 66 else 8
      elif a == 98:
       b = ptr8(b)[0] << 24 >> 24
       a = 0
      elif a == 72:
       b = ptr16(b)[0]
       a = 0
      else:
       b = ptr32(b)[0]
       if b < 0 and not 32 & a:
        b = int(uint(b) >> 1)
        a = 1
       else:
        a = 0
    break
   if a == 2048:
    a = 0
    b = 0
   else:
    a = g + a
    if a < 0:
     a = 0 - a
     if 31 < a:
      a = 31
     a = b >> a
    elif 30 >= a and uint((b >> 30 - a) + 1) < uint(2):
     a = b << a
    elif not b:
     a = 0
    else:
     a = 1073741823 if 0 < b else int(-16384) << 16
    b = 1
   if not b:
    break
   b = ptr16(c)[4]
   a = a - ptr32(c)[0]
   if uint(b) < uint(a):
    a = 0 if a < 0 else b
    h = h + 1
   a = (ptr16(c)[5] << 16 >> 16) + ((ptr32(c)[1] >> 8) * a >> 15)
   if m:
    a = o * a + n >> 15
    if a >> 8:
     a = int(uint((-1 ^ a) >> 31) >> 24)
    ptr8(e)[0] = a
    e = e + 1
   else:
    ptr16(e)[0] = a
    e = e + 2
   d = d + j
   c = 12 + c
   if c == l:
    c = ptr32(f)[2]
 if aa:
  c = h if d == k else -1
 if c == -1:
  c = -1 if not ptr32(f)[1] else -2
 else:
  ptr32(ptr32(f)[0] + 8)[0] = (c << 1) + 1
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
