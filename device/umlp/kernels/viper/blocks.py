# Generated from kernels/source/blocks.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def extend(a: int) -> int:
 b = c = 0
 i = a
 v = 0
 w = 0
 x = 0
 y = 0
 z = 0
 s = int(32640) << 16
 r = 16777216
 v = 1
 if v:
  p = ptr32(i)[0]
  e = ptr32(i)[1]
  a = ptr32(p)[0]
  c = ptr32(i)[3]
  b = ptr32(p)[4]
  while 1:
   k = c
   if not c and not 3 & a:
    k = ptr32(a)[1] if ptr32(a)[0] == ptr32(b)[7] else ptr32(a)[2]
   while 1:
    if 3 & a:
     h = 0
     f = 0
     m = 0
    else:
     f = ptr32(a)[0]
     g = 0
     if f == ptr32(b)[2] or f == ptr32(b)[3]:
      h = 66
      f = 1
     elif f == ptr32(b)[6]:
      h = 2
      f = 4
     elif f == ptr32(b)[7]:
      h = 2 if ptr32(a)[1] == k else 0
      f = 4
      m = 8 + a
      break
     elif f == ptr32(b)[4] or f == ptr32(b)[5]:
      h = ptr32(a)[1] & 127
      f = h | 32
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
       h = 66 if h == 1 else 0
       f = 1
      g = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) * f
     else:
      h = 0
      f = 0
      m = 0
      break
     if ptr32(a)[2] != k:
      h = 0
     m = ptr32(a)[3] + g
    break
   if c or not h:
    pass
   else:
    a = ptr32(e)[2]
    if a:
     k = k * f
     if h == 2 or a - 1 & k or m & 1 and 1 < a:
      h = 0
      f = 0
      m = 0
      k = 0
      break
     h = ptr32(e)[3]
     f = a
     c = a - 2
     if c < 0:
      c = 0
     m = m + c
     k = k >> (a >> 1)
    elif f == 1:
     h = 0
    a = ptr32(e)[4]
    h = 0 if 0 < a and a < k else h
   break
  q = 1 if not ptr32(i)[3] else 0
  g = ptr32(e)[0] if q else 0
  if not h:
   a = 1
  else:
   c = k
   b = ptr32(e)[5]
   a = b
   while a < c:
    a = a << 1
   while a >= b:
    if c >= a:
     c = c - a
    a = a >> 1
   a = 1 if c else 0
 if v:
  if a:
   w = 1
  else:
   x = 1
 if w:
  a = -3 if q else -1
 if x:
  a = ptr32(p)[1]
  b = ptr32(e)[6]
  c = ptr32(p)[4]
  if 3 & a:
   n = 0
  else:
   if ptr32(a)[0] != ptr32(c)[4] and ptr32(a)[0] != ptr32(c)[5]:
    n = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != b:
    n = 0
   else:
    n = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(c)[5] else 0) << 2)
 if x:
  if not n:
   y = 1
  else:
   z = 1
 if y:
  a = -2
 if z:
  if ptr32(e)[12] == ptr32(e)[6]:
   a = ptr32(i)[2]
   c = (ptr32(e)[6] - ptr32(e)[7] << 2) + a
   b = (ptr32(e)[7] << 2) + a
   while a < b:
    ptr32(a)[0] = ptr32(c)[0]
    c = 4 + c
    a = 4 + a
   a = ptr32(e)[8]
   ptr32(e + 48)[0] = ptr32(e)[7]
   ptr32(e + 52)[0] = a
  if not ptr32(e)[13] and (ptr32(e)[12] or not ptr32(e)[9]):
   d = k - g
   a = ptr32(e)[6] - ptr32(e)[12]
   if a < d:
    d = a
   if d < 0:
    d = 0
   a = ptr32(i)[2] + (ptr32(e)[12] << 2)
   c = f * g + m
   if h == 102:
    b = (d << 2) + a
    while a < b:
     ptr32(a)[0] = ptr32(c)[0]
     c = 4 + c
     a = 4 + a
   elif h == 104:
    u = (d << 2) + a
    while a < u:
     j = ptr16(c)[0] << 16 >> 16
     if not j:
      b = 0
     else:
      t = 149
      if j < 0:
       j = 0 - j
       t = 405
      o = 32
      l = j
      b = int(uint(l) >> 16)
      if b:
       l = b
       o = 16
      b = int(uint(l) >> 8)
      if b:
       l = b
       o = o - 8
      b = int(uint(l) >> 4)
      if b:
       l = b
       o = o - 4
      b = int(uint(l) >> 2)
      if b:
       l = b
       o = o - 2
      b = int(uint(l) >> 1)
      if b:
       l = b
       o = o - 1
      b = o - l - 8
      b = (t - b << 23) + (j << b)
     ptr32(a)[0] = b
     c = f + c
     a = 4 + a
   if h == 102 or h == 104:
    ptr32(e + 48)[0] = ptr32(e)[12] + d
    g = g + d
 if z:
  aa = 0
  while 1:
   while g < k and ptr32(e)[12] != ptr32(e)[6]:
    c = f * g + m
    ab = 0
    while 1:
     l = ptr32(i)[1]
     if ptr32(l)[13]:
      ptr32(l + 52)[0] = ptr32(l)[13] - 1
      a = 1
     else:
      a = ptr32(i)[2] + (ptr32(l)[12] << 2)
      o = (ptr32(l)[5] << 2) + a
      while a < o:
       b = c
       d = h
       j = ptr32(ptr32(i)[0])[4]
       while 1:
        if d == 2:
         b = ptr32(b)[0]
         if 3 & b == 2:
          b = s + b & -4
          b = b >> 2 & ptr32(j)[14] >> 1 | b
          ptr32(a)[0] = b
          b = 1 if b >> 23 & 255 != 255 else 0
          break
         if not 1 & b:
          if 3 & b or ptr32(b)[0] != ptr32(j)[8]:
           b = 0
           break
          b = 4 + b
          d = 102
        if d == 102:
         ptr32(a)[0] = ptr32(b)[0]
         b = 1
        else:
         j = 0
         if d == 104:
          b = ptr16(b)[0] << 16 >> 16
         elif d == 2:
          b = b >> 1
         elif d == 100:
          b = 0
          break
         else:
          if d == 66 or d == 4:
           b = ptr8(b)[0]
           j = 0 if d == 66 else 8
          elif d == 98:
           b = ptr8(b)[0] << 24 >> 24
           j = 0
          elif d == 72:
           b = ptr16(b)[0]
           j = 0
          else:
           b = ptr32(b)[0]
           if b < 0 and not d & 32:
            b = int(uint(b) >> 1)
            j = 1
           else:
            j = 0
         d = b
         if d < 0:
          d = 0 - d
         if uint(d) >= uint(r):
          b = 0
         else:
          if not b:
           b = 0
          else:
           u = j + 149
           if b < 0:
            b = 0 - b
            u = u + 256
           t = 32
           j = b
           d = int(uint(j) >> 16)
           if d:
            j = d
            t = 16
           d = int(uint(j) >> 8)
           if d:
            j = d
            t = t - 8
           d = int(uint(j) >> 4)
           if d:
            j = d
            t = t - 4
           d = int(uint(j) >> 2)
           if d:
            j = d
            t = t - 2
           d = int(uint(j) >> 1)
           if d:
            j = d
            t = t - 1
           d = t - j - 8
           b = (u - d << 23) + (b << d)
          ptr32(a)[0] = b
          b = 1
        break
       if not b:
        a = 0
        ab = 1
        break
       c = f + c
       a = 4 + a
      if ab:
       break
      if ptr32(l)[12] or not ptr32(l)[9]:
       ptr32(l + 48)[0] = ptr32(l)[12] + ptr32(l)[5]
      else:
       _0_keep_if_triggered(i >> 2)
      a = 1
     break
    if not a:
     ptr32(e)[0] = g
     a = -4 if q else -1
     v = 0
     x = 0
     z = 0
     aa = 1
     break
    g = ptr32(e)[5] + g
   if aa:
    break
   a = k - g
   if a < 0:
    a = 0
   ptr32(e)[0] = g
   ptr32(e + 4)[0] = a
   break
 if z:
  ptr32(p + 4)[0] = ptr32(ptr32(p)[4])[12]
  if ptr32(e)[12] == ptr32(e)[6]:
   a = ptr32(i)[2]
   e = (ptr32(e)[6] << 2) + n
   while n < e:
    ptr32(n)[0] = ptr32(a)[0]
    a = 4 + a
    n = n + 4
   ptr32(p + 4)[0] = ptr32(ptr32(p)[4])[13]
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
