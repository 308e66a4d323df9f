# Generated from kernels/source/blocks.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def extend(a: int) -> int:
 b = c = 0
 d = a
 z = 0
 aa = 0
 ab = 0
 ac = 0
 ad = 0
 u = int(32640) << 16
 t = 16777216
 w = 8388607
 v = 8388608
 z = 1
 if z:
  o = ptr32(d)[0]
  p = ptr32(d)[9]
  q = ptr32(d)[1]
  a = ptr32(o)[0]
  c = ptr32(d)[11]
  h = ptr32(p)[2]
  b = ptr32(o)[4]
  i = c
  if not c and not 3 & a:
   i = ptr32(a)[1] if ptr32(a)[0] == ptr32(b)[7] else ptr32(a)[2]
  while 1:
   if 3 & a:
    g = 0
    f = 0
    k = 0
   else:
    f = ptr32(a)[0]
    e = 0
    if f == ptr32(b)[2] or f == ptr32(b)[3]:
     g = 66
     f = 1
    elif f == ptr32(b)[6]:
     g = 2
     f = 4
    elif f == ptr32(b)[7]:
     g = 2 if ptr32(a)[1] == i else 0
     f = 4
     k = 8 + a
     break
    elif f == ptr32(b)[4] or f == ptr32(b)[5]:
     g = ptr32(a)[1] & 127
     f = g | 32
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
      g = 66 if g == 1 else 0
      f = 1
     e = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) * f
    else:
     g = 0
     f = 0
     k = 0
     break
    if ptr32(a)[2] != i:
     g = 0
    k = ptr32(a)[3] + e
   break
  if c or not g:
   pass
  elif not h:
   g = 0 if f == 1 else g
  else:
   a = h >> 3
   i = i * f
   if g == 2 or a - 1 & i or k & 1 and 1 < a:
    g = 0
    f = 0
    k = 0
    i = 0
   elif a == 1:
    g = 66
    f = 1
   else:
    g = 104
    f = a
    k = k + a - 2
    i = i >> (a >> 1)
  r = 1 if not ptr32(d)[11] else 0
  h = ptr32(p)[0] if r else 0
  if not g:
   a = 1
  else:
   c = i
   b = ptr32(d)[2]
   a = b
   while a < c:
    a = a << 1
   while a >= b:
    if c >= a:
     c = c - a
    a = a >> 1
   a = 1 if c else 0
 if z:
  if a:
   aa = 1
  else:
   ab = 1
 if aa:
  a = -3 if r else -1
 if ab:
  a = ptr32(o)[1]
  b = ptr32(d)[3]
  c = ptr32(o)[4]
  if 3 & a:
   l = 0
  else:
   if ptr32(a)[0] != ptr32(c)[4] and ptr32(a)[0] != ptr32(c)[5]:
    l = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != b:
    l = 0
   else:
    l = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(c)[5] else 0) << 2)
 if ab:
  if not l:
   ac = 1
  else:
   ad = 1
 if ac:
  a = -2
 if ad:
  if ptr32(q)[0] == ptr32(d)[3]:
   a = ptr32(d)[10]
   c = (ptr32(d)[3] - ptr32(d)[4] << 2) + a
   b = (ptr32(d)[4] << 2) + a
   while a < b:
    ptr32(a)[0] = ptr32(c)[0]
    c = 4 + c
    a = 4 + a
   a = ptr32(d)[5]
   ptr32(ptr32(d)[1])[0] = ptr32(d)[4]
   ptr32(ptr32(d)[1] + 4)[0] = a
  if not ptr32(q)[1] and (ptr32(q)[0] or not ptr32(d)[6]):
   e = i - h
   a = ptr32(d)[3] - ptr32(q)[0]
   if a < e:
    e = a
   if e < 0:
    e = 0
   a = ptr32(d)[10] + (ptr32(q)[0] << 2)
   c = f * h + k
   if g == 102:
    b = (e << 2) + a
    while a < b:
     ptr32(a)[0] = ptr32(c)[0]
     c = 4 + c
     a = 4 + a
   elif g == 104:
    x = (e << 2) + a
    while a < x:
     m = ptr16(c)[0] << 16 >> 16
     if not m:
      b = 0
     else:
      s = 149
      if m < 0:
       m = 0 - m
       s = 405
      n = 32
      j = m
      b = int(uint(j) >> 16)
      if b:
       j = b
       n = 16
      b = int(uint(j) >> 8)
      if b:
       j = b
       n = n - 8
      b = int(uint(j) >> 4)
      if b:
       j = b
       n = n - 4
      b = int(uint(j) >> 2)
      if b:
       j = b
       n = n - 2
      b = int(uint(j) >> 1)
      if b:
       j = b
       n = n - 1
      b = n - j - 8
      b = (s - b << 23) + (m << b)
     ptr32(a)[0] = b
     c = f + c
     a = 4 + a
   if g == 102 or g == 104:
    ptr32(q)[0] = ptr32(q)[0] + e
    h = h + e
 if ad:
  ae = 0
  while 1:
   while h < i and ptr32(q)[0] != ptr32(d)[3]:
    s = ptr32(d)[10]
    c = f * h + k
    af = 0
    while 1:
     m = ptr32(d)[1]
     if ptr32(m)[1]:
      ptr32(m + 4)[0] = ptr32(m)[1] - 1
      a = 1
     else:
      a = (ptr32(m)[0] << 2) + s
      n = (ptr32(d)[2] << 2) + a
      while a < n:
       b = c
       e = g
       j = ptr32(ptr32(d)[0])[4]
       while 1:
        if e == 2:
         b = ptr32(b)[0]
         if 3 & b == 2:
          b = u + b & -4
          b = b >> 2 & ptr32(j)[14] >> 1 | b
          ptr32(a)[0] = b
          b = 1 if b >> 23 & 255 != 255 else 0
          break
         if not 1 & b:
          if 3 & b or ptr32(b)[0] != ptr32(j)[8]:
           b = 0
           break
          b = 4 + b
          e = 102
        if e == 102:
         ptr32(a)[0] = ptr32(b)[0]
         b = 1
        else:
         if e == 104:
          b = ptr16(b)[0] << 16 >> 16
         elif e == 2:
          b = b >> 1
         elif e == 66:
          b = ptr8(b)[0]
         else:
          b = 0
          break
         e = b
         if e < 0:
          e = 0 - e
         if uint(e) >= uint(t):
          b = 0
         else:
          if not b:
           b = 0
          else:
           y = 149
           if b < 0:
            b = 0 - b
            y = 405
           x = 32
           j = b
           e = int(uint(j) >> 16)
           if e:
            j = e
            x = 16
           e = int(uint(j) >> 8)
           if e:
            j = e
            x = x - 8
           e = int(uint(j) >> 4)
           if e:
            j = e
            x = x - 4
           e = int(uint(j) >> 2)
           if e:
            j = e
            x = x - 2
           e = int(uint(j) >> 1)
           if e:
            j = e
            x = x - 1
           e = x - j - 8
           b = (y - e << 23) + (b << e)
          ptr32(a)[0] = b
          b = 1
        break
       if not b:
        a = 0
        af = 1
        break
       c = f + c
       a = 4 + a
      if af:
       break
      if ptr32(m)[0]:
       a = 1
      else:
       if not ptr32(d)[6]:
        a = 1
       else:
        ag = 0
        while 1:
         e = (ptr32(d)[6] & w | v) << 5
         a = ptr32(d)[7]
         j = ptr32(d)[7] + (ptr32(d)[8] << 1)
         while a < j:
          b = ptr32((ptr16(a)[0] << 2) + s)[0]
          c = (ptr32(d)[6] >> 23 & 255) - (b >> 23 & 255)
          if c < 0:
           a = 1
           ag = 1
           break
          if c < 29:
           e = e - ((w & b | v) << 5 >> c)
          if 0 >= e:
           a = 1
           ag = 1
           break
          a = 2 + a
         if ag:
          break
         a = 0
         break
      if a:
       ptr32(m)[0] = ptr32(m)[0] + ptr32(d)[2]
      a = 1
     break
    if not a:
     ptr32(p)[0] = h
     a = -4 if r else -1
     z = 0
     ab = 0
     ad = 0
     ae = 1
     break
    h = ptr32(d)[2] + h
   if ae:
    break
   break
 if ad:
  a = i - h
  if a < 0:
   a = 0
  ptr32(p)[0] = h
  ptr32(p + 4)[0] = a
  ptr32(o + 4)[0] = ptr32(ptr32(o)[4])[12]
  if ptr32(q)[0] == ptr32(d)[3]:
   a = ptr32(d)[10]
   d = (ptr32(d)[3] << 2) + l
   while l < d:
    ptr32(l)[0] = ptr32(a)[0]
    a = 4 + a
    l = l + 4
   ptr32(o + 4)[0] = ptr32(ptr32(o)[4])[13]
  a = 0
 return a
