# Generated from kernels/source/window.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def add(a: int) -> int:
 b = c = 0
 d = a
 t = 0
 u = 0
 v = 0
 w = 0
 l = int(32640) << 16
 k = 16777216
 n = 8388607
 m = 8388608
 f = ptr32(d)[0]
 j = ptr32(d)[1]
 c = ptr32(f)[0]
 b = ptr32(d)[2]
 a = ptr32(f)[4]
 while 1:
  if 3 & c:
   e = 0
   g = 0
   c = 0
  else:
   e = ptr32(c)[0]
   h = 0
   if e == ptr32(a)[2] or e == ptr32(a)[3]:
    e = 66
    g = 1
   elif e == ptr32(a)[6]:
    e = 2
    g = 4
   elif e == ptr32(a)[7]:
    e = 2 if ptr32(c)[1] == b else 0
    g = 4
    c = 8 + c
    break
   elif e == ptr32(a)[4] or e == ptr32(a)[5]:
    e = ptr32(c)[1] & 127
    g = e | 32
    if g == 102:
     g = 4
    elif g == 104:
     g = 2
    elif g == 98:
     g = 1
    elif g == 105 or g == 108:
     g = 4
    elif g == 100:
     g = 8
    else:
     e = 66 if e == 1 else 0
     g = 1
    h = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(a)[5] else 0) * g
   else:
    e = 0
    g = 0
    c = 0
    break
   if ptr32(c)[2] != b:
    e = 0
   c = ptr32(c)[3] + h
  break
 if not e:
  t = 1
 else:
  u = 1
 if t:
  d = -1
 if u:
  a = ptr32(f)[1]
  h = ptr32(d)[3]
  b = ptr32(f)[4]
  if 3 & a:
   h = 0
  else:
   if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
    h = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != h:
    h = 0
   else:
    h = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 2)
 if u:
  if not h:
   v = 1
  else:
   w = 1
 if v:
  d = -2
 if w:
  if ptr32(j)[0] == ptr32(d)[3]:
   b = (ptr32(d)[3] - ptr32(d)[4] << 2) + h
   a = h
   i = (ptr32(d)[4] << 2) + h
   while a < i:
    ptr32(a)[0] = ptr32(b)[0]
    b = 4 + b
    a = 4 + a
   a = ptr32(d)[5]
   ptr32(ptr32(d)[1])[0] = ptr32(d)[4]
   ptr32(ptr32(d)[1] + 4)[0] = a
 if w:
  x = 0
  while 1:
   p = ptr32(d)[1]
   if ptr32(p)[1]:
    ptr32(p + 4)[0] = ptr32(p)[1] - 1
    e = 1
   else:
    a = (ptr32(p)[0] << 2) + h
    q = (ptr32(d)[2] << 2) + a
    while a < q:
     b = c
     i = e
     o = ptr32(ptr32(d)[0])[4]
     while 1:
      if i == 2:
       b = ptr32(b)[0]
       if 3 & b == 2:
        b = l + b & -4
        b = b >> 2 & ptr32(o)[14] >> 1 | b
        ptr32(a)[0] = b
        b = 1 if b >> 23 & 255 != 255 else 0
        break
       if not 1 & b:
        if 3 & b or ptr32(b)[0] != ptr32(o)[8]:
         b = 0
         break
        b = 4 + b
        i = 102
      if i == 102:
       ptr32(a)[0] = ptr32(b)[0]
       b = 1
      else:
       if i == 104:
        b = ptr16(b)[0] << 16 >> 16
       elif i == 2:
        b = b >> 1
       elif i == 66:
        b = ptr8(b)[0]
       else:
        b = 0
        break
       i = b
       if i < 0:
        i = 0 - i
       if uint(i) >= uint(k):
        b = 0
       else:
        if not b:
         b = 0
        else:
         s = 149
         if b < 0:
          b = 0 - b
          s = 405
         r = 32
         o = b
         i = int(uint(o) >> 16)
         if i:
          o = i
          r = 16
         i = int(uint(o) >> 8)
         if i:
          o = i
          r = r - 8
         i = int(uint(o) >> 4)
         if i:
          o = i
          r = r - 4
         i = int(uint(o) >> 2)
         if i:
          o = i
          r = r - 2
         i = int(uint(o) >> 1)
         if i:
          o = i
          r = r - 1
         i = r - o - 8
         b = (s - i << 23) + (b << i)
        ptr32(a)[0] = b
        b = 1
      break
     if not b:
      e = 0
      x = 1
      break
     c = g + c
     a = 4 + a
    if x:
     break
    if ptr32(p)[0]:
     e = 1
    else:
     if not ptr32(d)[6]:
      e = 1
     else:
      y = 0
      while 1:
       g = (ptr32(d)[6] & 8388607 | 8388608) << 5
       e = ptr32(d)[7]
       b = ptr32(d)[7] + (ptr32(d)[8] << 1)
       while e < b:
        a = ptr32((ptr16(e)[0] << 2) + h)[0]
        c = (ptr32(d)[6] >> 23 & 255) - (a >> 23 & 255)
        if c < 0:
         e = 1
         y = 1
         break
        if c < 29:
         g = g - ((n & a | m) << 5 >> c)
        if 0 >= g:
         e = 1
         y = 1
         break
        e = e + 2
       if y:
        break
       e = 0
       break
    if e:
     ptr32(p)[0] = ptr32(p)[0] + ptr32(d)[2]
    e = 1
   break
  if not e:
   d = -1
  else:
   ptr32(f + 4)[0] = ptr32(ptr32(f)[4])[13] if ptr32(j)[0] == ptr32(d)[3] else ptr32(ptr32(f)[4])[12]
   d = 0
 return d
