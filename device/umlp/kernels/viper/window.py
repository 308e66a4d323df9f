# Generated from kernels/source/window.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def add(a: int) -> int:
 b = c = 0
 g = a
 r = 0
 s = 0
 t = 0
 u = 0
 v = 0
 k = 16777216
 m = 8388607
 l = 8388608
 r = 1
 if r:
  d = ptr32(g)[0]
  i = ptr32(g)[1]
  c = ptr32(d)[0]
  b = ptr32(g)[2]
  a = ptr32(d)[4]
  while 1:
   if 3 & c:
    e = 0
    h = 0
    c = 0
   else:
    e = ptr32(c)[0]
    f = 0
    if e == ptr32(a)[2] or e == ptr32(a)[3]:
     e = 66
     h = 1
    elif e == ptr32(a)[6]:
     e = 2
     h = 4
    elif e == ptr32(a)[7]:
     e = 2 if ptr32(c)[1] == b else 0
     h = 4
     c = 8 + c
     break
    elif e == ptr32(a)[4] or e == ptr32(a)[5]:
     e = ptr32(c)[1] & 127
     h = e | 32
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
      e = 66 if e == 1 else 0
      h = 1
     f = (int(uint(ptr32(c)[1]) >> 8) if ptr32(c)[0] == ptr32(a)[5] else 0) * h
    else:
     e = 0
     h = 0
     c = 0
     break
    if ptr32(c)[2] != b:
     e = 0
    c = ptr32(c)[3] + f
   break
 if r:
  if not e:
   s = 1
  else:
   t = 1
 if s:
  d = -1
 if t:
  a = ptr32(d)[1]
  f = ptr32(g)[3]
  b = ptr32(d)[4]
  if 3 & a:
   j = 0
  else:
   if ptr32(a)[0] != ptr32(b)[4] and ptr32(a)[0] != ptr32(b)[5]:
    j = 0
   elif ptr32(a)[1] & 127 != 102 or ptr32(a)[2] != f:
    j = 0
   else:
    j = ptr32(a)[3] + ((int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(b)[5] else 0) << 2)
 if t:
  if not j:
   u = 1
  else:
   v = 1
 if u:
  d = -2
 if v:
  w = 0
  while 1:
   if ptr32(i)[0] == ptr32(g)[3]:
    f = ptr32(g)[4]
    b = (ptr32(g)[3] - f << 2) + j
    a = j
    f = (f << 2) + j
    while a < f:
     ptr32(a)[0] = ptr32(b)[0]
     b = 4 + b
     a = 4 + a
    a = ptr32(g)[5]
    ptr32(i)[0] = ptr32(g)[4]
    ptr32(i + 4)[0] = a
   if ptr32(i)[1]:
    ptr32(i + 4)[0] = ptr32(i)[1] - 1
   else:
    a = (ptr32(i)[0] << 2) + j
    o = (ptr32(g)[2] << 2) + a
    while a < o:
     b = c
     f = e
     n = ptr32(d)[4]
     while 1:
      if f == 2:
       b = ptr32(b)[0]
       if not 1 & b:
        if 3 & b or ptr32(b)[0] != ptr32(n)[8]:
         b = 0
         break
        b = 4 + b
        f = 102
      if f == 102:
       ptr32(a)[0] = ptr32(b)[0]
       b = 1
      elif f != 104 and f != 2:
       b = 0
      else:
       b = ptr16(b)[0] << 16 >> 16 if f == 104 else b >> 1
       f = b
       if f < 0:
        f = 0 - f
       if uint(f) >= uint(k):
        b = 0
       else:
        if not b:
         b = 0
        else:
         q = 149
         if b < 0:
          b = 0 - b
          q = 405
         p = 32
         n = b
         f = int(uint(n) >> 16)
         if f:
          n = f
          p = 16
         f = int(uint(n) >> 8)
         if f:
          n = f
          p = p - 8
         f = int(uint(n) >> 4)
         if f:
          n = f
          p = p - 4
         f = int(uint(n) >> 2)
         if f:
          n = f
          p = p - 2
         f = int(uint(n) >> 1)
         if f:
          n = f
          p = p - 1
         f = p - n - 8
         b = (q - f << 23) + (b << f)
        ptr32(a)[0] = b
        b = 1
      break
     if not b:
      d = -1
      r = 0
      t = 0
      v = 0
      w = 1
      break
     c = h + c
     a = 4 + a
    if w:
     break
    if ptr32(i)[0]:
     c = 1
    else:
     if not ptr32(g)[6]:
      c = 1
     else:
      x = 0
      while 1:
       h = (ptr32(g)[6] & 8388607 | 8388608) << 5
       c = ptr32(g)[7]
       b = ptr32(g)[7] + (ptr32(g)[8] << 1)
       while c < b:
        a = ptr32((ptr16(c)[0] << 2) + j)[0]
        e = (ptr32(g)[6] >> 23 & 255) - (a >> 23 & 255)
        if e < 0:
         c = 1
         x = 1
         break
        if e < 29:
         h = h - ((m & a | l) << 5 >> e)
        if 0 >= h:
         c = 1
         x = 1
         break
        c = 2 + c
       if x:
        break
       c = 0
       break
    if c:
     ptr32(i)[0] = ptr32(i)[0] + ptr32(g)[2]
   break
 if v:
  ptr32(d + 4)[0] = ptr32(ptr32(d)[4])[13] if ptr32(i)[0] == ptr32(g)[3] else ptr32(ptr32(d)[4])[12]
  d = 0
 return d
