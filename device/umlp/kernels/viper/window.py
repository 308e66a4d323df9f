# Generated from kernels/source/window.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def add(a: int) -> int:
 b = c = 0
 i = a
 q = 0
 r = 0
 s = 0
 t = 0
 l = int(32640) << 16
 j = 16777216
 f = ptr32(i)[0]
 g = ptr32(i)[1]
 a = ptr32(f)[0]
 b = ptr32(g)[5]
 c = ptr32(f)[4]
 while 1:
  if 3 & a:
   d = 0
   h = 0
   c = 0
  else:
   d = ptr32(a)[0]
   e = 0
   if d == ptr32(c)[2] or d == ptr32(c)[3]:
    d = 66
    h = 1
   elif d == ptr32(c)[6]:
    d = 2
    h = 4
   elif d == ptr32(c)[7]:
    d = 2 if ptr32(a)[1] == b else 0
    h = 4
    c = 8 + a
    break
   elif d == ptr32(c)[4] or d == ptr32(c)[5]:
    d = ptr32(a)[1] & 127
    h = d | 32
    if h == 102:
     h = 4
    elif h == 104:
     h = 2
    elif h == 98:
     h = 1
    elif h == 105 or h == 108:
     h = 4
    elif h == 100:
     h = 8
    else:
     d = 66 if d == 1 else 0
     h = 1
    e = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(c)[5] else 0) * h
   else:
    d = 0
    h = 0
    c = 0
    break
   if ptr32(a)[2] != b:
    d = 0
   c = ptr32(a)[3] + e
  break
 if not d:
  q = 1
 else:
  r = 1
 if q:
  a = -1
 if r:
  a = ptr32(f)[1]
  e = ptr32(g)[6]
  b = ptr32(f)[4]
  if 3 & a:
   a = 0
  else:
   if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
    a = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != e:
    a = 0
   else:
    a = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 2)
 if r:
  if not a:
   s = 1
  else:
   t = 1
 if s:
  a = -2
 if t:
  ptr32(i + 8)[0] = a
  if ptr32(g)[12] == ptr32(g)[6]:
   b = (ptr32(g)[6] - ptr32(g)[7] << 2) + a
   e = (ptr32(g)[7] << 2) + a
   while a < e:
    ptr32(a)[0] = ptr32(b)[0]
    b = 4 + b
    a = 4 + a
   a = ptr32(g)[8]
   ptr32(g + 48)[0] = ptr32(g)[7]
   ptr32(g + 52)[0] = a
 if t:
  u = 0
  while 1:
   m = ptr32(i)[1]
   if ptr32(m)[13]:
    ptr32(m + 52)[0] = ptr32(m)[13] - 1
    a = 1
   else:
    a = ptr32(i)[2] + (ptr32(m)[12] << 2)
    n = (ptr32(m)[5] << 2) + a
    while a < n:
     b = c
     e = d
     k = ptr32(ptr32(i)[0])[4]
     while 1:
      if e == 2:
       b = ptr32(b)[0]
       if 3 & b == 2:
        b = l + b & -4
        b = b >> 2 & ptr32(k)[14] >> 1 | b
        ptr32(a)[0] = b
        b = 1 if b >> 23 & 255 != 255 else 0
        break
       if not 1 & b:
        if 3 & b or ptr32(b)[0] != ptr32(k)[8]:
         b = 0
         break
        b = 4 + b
        e = 102
      if e == 102:
       ptr32(a)[0] = ptr32(b)[0]
       b = 1
      else:
       k = 0
       if e == 104:
        b = ptr16(b)[0] << 16 >> 16
       elif e == 2:
        b = b >> 1
       elif e == 100:
        b = 0
        break
       else:
        if e == 66 or e == 4:
         b = ptr8(b)[0]
         k = 0 if e == 66 else 8
        elif e == 98:
         b = ptr8(b)[0] << 24 >> 24
         k = 0
        elif e == 72:
         b = ptr16(b)[0]
         k = 0
        else:
         b = ptr32(b)[0]
         if b < 0 and not e & 32:
          b = int(uint(b) >> 1)
          k = 1
         else:
          k = 0
       e = b
       if e < 0:
        e = 0 - e
       if uint(e) >= uint(j):
        b = 0
       else:
        if not b:
         b = 0
        else:
         p = k + 149
         if b < 0:
          b = 0 - b
          p = p + 256
         o = 32
         k = b
         e = int(uint(k) >> 16)
         if e:
          k = e
          o = 16
         e = int(uint(k) >> 8)
         if e:
          k = e
          o = o - 8
         e = int(uint(k) >> 4)
         if e:
          k = e
          o = o - 4
         e = int(uint(k) >> 2)
         if e:
          k = e
          o = o - 2
         e = int(uint(k) >> 1)
         if e:
          k = e
          o = o - 1
         e = o - k - 8
         b = (p - e << 23) + (b << e)
        ptr32(a)[0] = b
        b = 1
      break
     if not b:
      a = 0
      u = 1
      break
     c = h + c
     a = 4 + a
    if u:
     break
    if ptr32(m)[12] or not ptr32(m)[9]:
     ptr32(m + 48)[0] = ptr32(m)[12] + ptr32(m)[5]
    else:
     _0_keep_if_triggered(i >> 2)
    a = 1
   break
  if not a:
   a = -1
  else:
   ptr32(f + 4)[0] = ptr32(ptr32(f)[4])[13] if ptr32(g)[12] == ptr32(g)[6] else ptr32(ptr32(f)[4])[12]
   a = 0
 return a

@micropython.viper
def _0_keep_if_triggered(a: int) -> int:
 b = c = 0
 g = a << 2
 j = 8388607
 i = 8388608
 d = ptr32(g)[1]
 f = ptr32(g)[2]
 k = 0
 while 1:
  if ptr32(d)[10]:
   b = ptr32(f)[0]
   a = 142 - (b >> 23 & 255)
   if a < 0:
    a = 0
   if 31 < a:
    a = 31
   a = (8388607 & b | 8388608) >> a
   c = 0 - a if b < 0 else a
   b = ptr32(d)[14]
   if c < 0 or b == -1:
    a = c
    if a < 0:
     a = 0 - a
    b = -1
   else:
    if b == -2:
     b = c
    a = c - b
    if a < 0:
     a = 0 - a
    b = (c - b >> 8) + b
   ptr32(d + 56)[0] = b
   a = 1 if a >= ptr32(d)[9] else 0
  else:
   e = (ptr32(d)[9] & 8388607 | 8388608) << 5
   a = d + 60
   h = (ptr32(d)[11] << 2) + a
   while a < h:
    c = ptr32((ptr32(a)[0] << 2) + f)[0]
    b = (ptr32(d)[9] >> 23 & 255) - (c >> 23 & 255)
    if b < 0:
     a = 1
     k = 1
     break
    if b < 29:
     e = e - ((j & c | i) << 5 >> b)
    if 0 >= e:
     a = 1
     k = 1
     break
    a = 4 + a
   if k:
    break
   a = 0
  break
 if a:
  ptr32(ptr32(g)[1] + 48)[0] = ptr32(ptr32(g)[1])[5]
 return 0
