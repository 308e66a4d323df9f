# Generated from kernels/source/audio.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def centre(a: int) -> int:
 b = c = 0
 g = a
 u = 0
 v = 0
 w = 0
 x = 0
 y = 0
 n = int(32640) << 16
 m = 8388607
 q = 8388608
 p = 1048575
 o = 4194303
 r = int(16384) << 16
 u = 1
 if u:
  h = ptr32(g)[0]
 if u:
  if ptr32(g)[6] and ptr32(h)[2] == 1:
   v = 1
  else:
   w = 1
 if v:
  a = 0
 if w:
  a = ptr32(h)[0]
  b = ptr32(g)[1]
  c = ptr32(h)[4]
  while 1:
   if 3 & a:
    j = 0
    l = 0
    d = 0
   else:
    d = ptr32(a)[0]
    e = 0
    if d == ptr32(c)[2] or d == ptr32(c)[3]:
     j = 66
     l = 1
    elif d == ptr32(c)[6]:
     j = 2
     l = 4
    elif d == ptr32(c)[7]:
     j = 2 if ptr32(a)[1] == b else 0
     l = 4
     d = 8 + a
     break
    elif d == ptr32(c)[4] or d == ptr32(c)[5]:
     j = ptr32(a)[1] & 127
     d = j | 32
     if d == 102:
      l = 4
     elif d == 104:
      l = 2
     elif d == 98:
      l = 1
     elif d == 105 or d == 108:
      l = 4
     elif d == 100:
      l = 8
     else:
      j = 66 if j == 1 else 0
      l = 1
     e = (int(uint(ptr32(a)[1]) >> 8) if ptr32(a)[0] == ptr32(c)[5] else 0) * l
    else:
     j = 0
     l = 0
     d = 0
     break
    if ptr32(a)[2] != b:
     j = 0
    d = ptr32(a)[3] + e
   break
 if w:
  if not j:
   x = 1
  else:
   y = 1
 if x:
  a = -1
 if y:
  e = 0
  c = 0
  i = 0
  s = 0
  f = ptr32(g)[1]
 if y:
  z = 0
  while 1:
   while 0 < f:
    k = ptr32(h)[4]
    b = d
    a = j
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
       elif ptr32(a)[0] == ptr32(k)[8]:
        b = 4 + a
        a = 102
       elif ptr32(a)[0] == ptr32(k)[9]:
        b = (ptr32(k)[10] >> 1) + a
        a = 100
       else:
        b = 0
        a = 2048
        break
      if a == 102 or a == 3:
       b = ptr32(b)[0]
       if a == 3:
        a = n + b & -4
        b = a >> 2 & ptr32(k)[14] >> 1 | a
       while 1:
        a = m & b
        k = b >> 23 & 255
        if uint(k - 1) < uint(254):
         a = q + a
        elif not k:
         k = 1
        elif not a:
         a = 1
         k = 1024
        else:
         b = 0
         a = 2048
         break
        b = 0 - a if b < 0 else a
        a = k - 150
        break
      elif a == 100:
       a = ptr32(b)[1]
       k = ptr32(b)[0]
       b = (p & a) << 10 | int(uint(k) >> 22)
       t = k & o
       k = a >> 20 & 2047
       if k == 2047 and t | b:
        b = 0
        a = 2048
       else:
        if k:
         b = r + b
        if a < 0:
         b = 0 - b - 1 if t else 0 - b
        a = k - 1053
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
     a = 8 + a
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
     a = -1
     u = 0
     w = 0
     y = 0
     z = 1
     break
    d = d + l
    b = a
    if b < 0:
     b = 0 - b
    if c < b:
     c = b
    e = e | a
    a = a >> 8
    if 65535 < a:
     a = 65535
    i = i + a
    if e < 0 and 256 < c and not ptr32(g)[6]:
     break
    f = f - 1
   if z:
    break
   break
 if y:
  if c >> 25 or 256 >= c and e & 255:
   a = -5
  else:
   if e >= 0 and ptr32(g)[5] < c >> 8:
    c = ptr32(g)[1]
    a = (c >> 1) + i
    b = c << 15
    d = 0
    c = 32768
    while c:
     if uint(a) >= uint(b):
      a = a - b
      d = d | c
     a = a << 1
     c = c >> 1
    s = d - ptr32(g)[4]
   ptr32(ptr32(g)[3])[0] = ptr32(ptr32(g)[2])[0] + (s << 11 >> 11 - (ptr8(ptr32(g)[2])[4] - 128))
   a = 0
 return a
