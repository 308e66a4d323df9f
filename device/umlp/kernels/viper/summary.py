# Generated from kernels/source/summary.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def summarize(a: int) -> int:
 b = c = 0
 g = a
 o = 0
 p = 0
 q = 0
 r = 0
 n = -1048576
 l = ptr32(g)[0]
 if not ptr32(l)[25]:
  o = 1
 else:
  p = 1
 if o:
  a = 0
 if p:
  m = ptr32(g)[5] * ptr32(g)[6]
  k = ptr32(g)[2]
  e = ptr32(l + 132)[0]
  i = 0
  ptr32(l + 100)[0] = 0
  ptr32(l + 132)[0] = 0 if e + 1 == m else e + 1
  j = ptr32(g)[6]
  while 0 < j:
   if e < ptr32(g)[4]:
    a = k
    d = ptr32(g)[1]
    h = (ptr32(l)[7] << 1) + d
    while d < h:
     b = ptr16(d)[0] << 16 >> 16 >> 5
     if not e:
      ptr32(a)[0] = 0
      ptr32(4 + a)[0] = 0
      ptr32(8 + a)[0] = 0
      ptr16(12 + a)[0] = b
      ptr16(14 + a)[0] = b
     ptr32(a)[0] = ptr32(a)[0] + b
     ptr32(4 + a)[0] = ptr32(a)[1] + b * b
     f = ptr32(a)[2]
     c = b - (ptr16(a)[7] << 16 >> 16)
     if c < 0:
      c = 0 - c
     ptr32(8 + a)[0] = f + c
     c = ptr16(a)[6] << 16 >> 16
     if c < b:
      c = b
     ptr16(12 + a)[0] = c
     ptr16(14 + a)[0] = b
     a = 16 + a
     d = d + 2
   if e + 1 == ptr32(g)[4]:
    i = k
   k = (ptr32(l)[7] << 4) + k
   e = (m - ptr32(g)[5] if e < ptr32(g)[5] else 0 - ptr32(g)[5]) + e
   j = j - 1
 if p:
  if i:
   q = 1
  else:
   r = 1
 if q:
  f = ptr32(g)[3]
  h = ptr32(l)[7]
  e = ptr32(g)[4]
  k = (h << 1) + f
 if q:
  while f < k:
   a = (ptr32(i)[0] << 5) + (e << 15) + (e >> 1)
   d = e << 15
   c = 0
   b = 32768
   while b:
    if uint(a) >= uint(d):
     a = a - d
     c = c | b
    a = a << 1
    b = b >> 1
   g = c - 32768
   a = g + 16 >> 5
   j = ptr32(i)[1] + (e * a - (ptr32(i)[0] << 1)) * a + (e << 2)
   a = ptr32(i)[2] << 5
   b = e - 1
   if b < 1:
    b = 1
   a = (b >> 1) + a
   c = b << 15
   d = 0
   b = 32768
   while b:
    if uint(a) >= uint(c):
     a = a - c
     d = d | b
    a = a << 1
    b = b >> 1
   ptr16(f)[0] = g + 16
   c = 32
   b = j
   a = int(uint(b) >> 16)
   if a:
    b = a
    c = 16
   a = int(uint(b) >> 8)
   if a:
    b = a
    c = c - 8
   a = int(uint(b) >> 4)
   if a:
    b = a
    c = c - 4
   a = int(uint(b) >> 2)
   if a:
    b = a
    c = c - 2
   a = int(uint(b) >> 1)
   if a:
    b = a
    c = c - 1
   a = c - b
   if a == 32:
    j = n
   else:
    b = int(uint(j << a) >> 16) & 32767
    j = ((31 - a << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5)) * 22713 + 16384 >> 15
   c = 32
   b = e
   a = int(uint(b) >> 16)
   if a:
    b = a
    c = 16
   a = int(uint(b) >> 8)
   if a:
    b = a
    c = c - 8
   a = int(uint(b) >> 4)
   if a:
    b = a
    c = c - 4
   a = int(uint(b) >> 2)
   if a:
    b = a
    c = c - 2
   a = int(uint(b) >> 1)
   if a:
    b = a
    c = c - 1
   a = c - b
   if a == 32:
    a = n
   else:
    b = int(uint(e << a) >> 16) & 32767
    a = ((31 - a << 10) + ((((32768 - b) * b >> 15) * (13858 - (5220 * b >> 15)) >> 15) + b + 16 >> 5) + 10240) * 22713 + 16384 >> 15
   ptr16((h << 1) + f)[0] = j - a >> 1
   a = (ptr16(i)[6] << 16 >> 16 << 5) - g
   if 32767 < a:
    a = 32767
   ptr16((h << 2) + f)[0] = a
   if 32767 < d:
    d = 32767
   ptr16((h * 3 << 1) + f)[0] = d
   i = i + 16
   f = f + 2
 if p:
  a = 0
 return a

@micropython.viper
def until_whole(a: int) -> int:
 return -6 if ptr32(ptr32(a)[0])[22] else 0
