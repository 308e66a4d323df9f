# Generated from kernels/source/blocks.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def extend(a: int) -> int:
 b = c = 0
 d = a
 y = 0
 z = 0
 aa = 0
 ab = 0
 ac = 0
 t = 16777216
 v = 8388607
 u = 8388608
 y = 1
 if y:
  m = ptr32(d)[0]
  n = ptr32(d)[9]
  r = ptr32(d)[1]
  a = ptr32(m)[0]
  b = ptr32(d)[11]
  h = ptr32(n)[2]
  c = ptr32(m)[4]
  i = b
  if not b and not 3 & a:
   i = ptr32(a)[1] if ptr32(a)[0] == ptr32(c)[7] else ptr32(a)[2]
  while 1:
   if 3 & a:
    g = 0
    f = 0
    j = 0
   else:
    f = ptr32(a)[0]
    e = 0
    if f == ptr32(c)[2] or f == ptr32(c)[3]:
     g = 66
     f = 1
    elif f == ptr32(c)[6]:
     g = 2
     f = 4
    elif f == ptr32(c)[7]:
     g = 2 if ptr32(a)[1] == i else 0
     f = 4
     j = 8 + a
     break
    elif f == ptr32(c)[4] or f == ptr32(c)[5]:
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
     e = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(c)[5] else 0) * f
    else:
     g = 0
     f = 0
     j = 0
     break
    if ptr32(a)[2] != i:
     g = 0
    j = ptr32(a)[3] + e
   break
  if b or not g:
   pass
  elif not h:
   g = 0 if f == 1 else g
  else:
   a = h >> 3
   i = i * f
   if g == 2 or a - 1 & i or j & 1 and 1 < a:
    g = 0
    f = 0
    j = 0
    i = 0
   elif a == 1:
    g = 66
    f = 1
   else:
    g = 104
    f = a
    j = j + a - 2
    i = i >> (a >> 1)
  q = 1 if not ptr32(d)[11] else 0
  h = ptr32(n)[0] if q else 0
  if not g:
   a = 1
  else:
   b = i
   c = ptr32(d)[2]
   a = c
   while a < b:
    a = a << 1
   while a >= c:
    if b >= a:
     b = b - a
    a = a >> 1
   a = 1 if b else 0
 if y:
  if a:
   z = 1
  else:
   aa = 1
 if z:
  a = -3 if q else -1
 if aa:
  a = ptr32(m)[1]
  c = ptr32(d)[3]
  b = ptr32(m)[4]
  if 3 & a:
   l = 0
  else:
   if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
    l = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != c:
    l = 0
   else:
    l = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 2)
 if aa:
  if not l:
   ab = 1
  else:
   ac = 1
 if ab:
  a = -2
 if ac:
  if ptr32(r)[0] == ptr32(d)[3]:
   a = ptr32(d)[10]
   b = (ptr32(d)[3] - ptr32(d)[4] << 2) + a
   c = (ptr32(d)[4] << 2) + a
   while a < c:
    ptr32(a)[0] = ptr32(b)[0]
    b = 4 + b
    a = 4 + a
   a = ptr32(d)[5]
   ptr32(ptr32(d)[1])[0] = ptr32(d)[4]
   ptr32(ptr32(d)[1] + 4)[0] = a
 if ac:
  ad = 0
  while 1:
   while h < i and ptr32(r)[0] != ptr32(d)[3]:
    s = ptr32(d)[10]
    b = f * h + j
    ae = 0
    while 1:
     o = ptr32(d)[1]
     if ptr32(o)[1]:
      ptr32(o + 4)[0] = ptr32(o)[1] - 1
      a = 1
     else:
      a = (ptr32(o)[0] << 2) + s
      p = (ptr32(d)[2] << 2) + a
      while a < p:
       c = b
       e = g
       k = ptr32(ptr32(d)[0])[4]
       while 1:
        if e == 2:
         c = ptr32(c)[0]
         if not 1 & c:
          if 3 & c or ptr32(c)[0] != ptr32(k)[8]:
           c = 0
           break
          c = 4 + c
          e = 102
        if e == 102:
         ptr32(a)[0] = ptr32(c)[0]
         c = 1
        else:
         if e == 104:
          c = ptr16(c)[0] << 16 >> 16
         elif e == 2:
          c = c >> 1
         elif e == 66:
          c = ptr8(c)[0]
         else:
          c = 0
          break
         e = c
         if e < 0:
          e = 0 - e
         if uint(e) >= uint(t):
          c = 0
         else:
          if not c:
           c = 0
          else:
           x = 149
           if c < 0:
            c = 0 - c
            x = 405
           w = 32
           k = c
           e = int(uint(k) >> 16)
           if e:
            k = e
            w = 16
           e = int(uint(k) >> 8)
           if e:
            k = e
            w = w - 8
           e = int(uint(k) >> 4)
           if e:
            k = e
            w = w - 4
           e = int(uint(k) >> 2)
           if e:
            k = e
            w = w - 2
           e = int(uint(k) >> 1)
           if e:
            k = e
            w = w - 1
           e = w - k - 8
           c = (x - e << 23) + (c << e)
          ptr32(a)[0] = c
          c = 1
        break
       if not c:
        a = 0
        ae = 1
        break
       b = f + b
       a = 4 + a
      if ae:
       break
      if ptr32(o)[0]:
       a = 1
      else:
       if not ptr32(d)[6]:
        a = 1
       else:
        af = 0
        while 1:
         e = (ptr32(d)[6] & v | u) << 5
         a = ptr32(d)[7]
         k = ptr32(d)[7] + (ptr32(d)[8] << 1)
         while a < k:
          c = ptr32((ptr16(a)[0] << 2) + s)[0]
          b = (ptr32(d)[6] >> 23 & 255) - (c >> 23 & 255)
          if b < 0:
           a = 1
           af = 1
           break
          if b < 29:
           e = e - ((v & c | u) << 5 >> b)
          if 0 >= e:
           a = 1
           af = 1
           break
          a = 2 + a
         if af:
          break
         a = 0
         break
      if a:
       ptr32(o)[0] = ptr32(o)[0] + ptr32(d)[2]
      a = 1
     break
    if not a:
     ptr32(n)[0] = h
     a = -4 if q else -1
     y = 0
     aa = 0
     ac = 0
     ad = 1
     break
    h = ptr32(d)[2] + h
   if ad:
    break
   a = i - h
   if a < 0:
    a = 0
   ptr32(n)[0] = h
   ptr32(n + 4)[0] = a
   ptr32(m + 4)[0] = ptr32(ptr32(m)[4])[12]
   break
 if ac:
  if ptr32(r)[0] == ptr32(d)[3]:
   a = ptr32(d)[10]
   d = (ptr32(d)[3] << 2) + l
   while l < d:
    ptr32(l)[0] = ptr32(a)[0]
    a = 4 + a
    l = l + 4
   ptr32(m + 4)[0] = ptr32(ptr32(m)[4])[13]
  a = 0
 return a
