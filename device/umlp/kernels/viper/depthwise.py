# Generated from kernels/source/depthwise.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def three_by_three(a: int) -> int:
 b = c = 0
 d = ptr32(a)[0]
 e = 0
 g = ptr32(d)[9]
 while e < g:
  c = ptr32(d)[7] * e - ptr32(d)[8]
  b = c
  if b < 0:
   b = 0
  f = ptr32(d)[5] - 3
  if f < b:
   b = f
  ptr32(44 + a)[0] = c - b
  ptr32(28 + a)[0] = ptr32(a)[1] + ptr32(d)[10] * b
  ptr32(32 + a)[0] = ptr32(a)[2] + ptr32(d)[10] * e
  b = 0
  c = ptr32(d)[10]
  while b < c:
   ptr32(36 + a)[0] = ptr32(a)[3] + (b >> 2) * 84
   ptr32(40 + a)[0] = 3 & b
   _0_slide_down(a >> 2)
   ptr32(28 + a)[0] = ptr32(a)[7] + 1
   ptr32(32 + a)[0] = ptr32(a)[8] + 1
   b = 1 + b
  e = e + 1
 return 0

@micropython.viper
def any_window(a: int) -> int:
 b = c = 0
 e = a
 i = ptr32(e)[0]
 a = ptr32(e)[4]
 b = ptr32(e)[4] + (ptr32(ptr32(e)[0])[10] + 3 & -4)
 while a < b:
  ptr8(a)[0] = ptr32(e)[5]
  a = 1 + a
 ptr32(e + 32)[0] = ptr32(e)[2]
 k = 0
 m = ptr32(i)[4]
 while k < m:
  j = 0
  l = ptr32(i)[9]
  while j < l:
   d = ptr32(i)[2] * k - ptr32(i)[3]
   g = ptr32(i)[7] * j - ptr32(i)[8]
   b = ptr32(e)[0]
   c = ptr32(e)[4] + (ptr32(ptr32(e)[0])[10] + 3 & -4)
   h = ptr32(b)[1] + d
   while d < h:
    a = g
    f = ptr32(b)[6] + g
    while a < f:
     ptr32(c)[0] = ptr32(e)[1] + (ptr32(b)[5] * d + a) * ptr32(b)[10] - ptr32(e)[4] if uint(d) < uint(ptr32(b)[0]) and uint(a) < uint(ptr32(b)[5]) else 0
     c = 4 + c
     a = 1 + a
    d = d + 1
   ptr32(e + 28)[0] = c
   _1_one_pixel(e >> 2)
   ptr32(e + 32)[0] = ptr32(e)[8] + ptr32(i)[11]
   j = j + 1
  k = k + 1
 return 0

@micropython.viper
def _0_slide_down(a: int) -> int:
 b = c = 0
 z = a << 2
 y = ptr32(z)[0]
 d = ptr32(z)[9]
 c = ptr32(z)[10]
 b = ptr32(z)[11]
 a = d + c + 16 - (b << 2)
 n = 0 if 0 < b else ptr8(a)[0] << 24 >> 24
 m = ptr8(a)[4] << 24 >> 24
 l = 0 if b < 0 else ptr8(a)[8] << 24 >> 24
 w = 0 if 0 < b else ptr8(a)[12] << 24 >> 24
 v = ptr8(a)[16] << 24 >> 24
 u = 0 if b < 0 else ptr8(a)[20] << 24 >> 24
 t = 0 if 0 < b else ptr8(a)[24] << 24 >> 24
 s = ptr8(a)[28] << 24 >> 24
 r = 0 if b < 0 else ptr8(32 + a)[0] << 24 >> 24
 a = d + 52
 x = ptr32((c << 3) + a)[0]
 q = ptr32((c << 3) + a)[1]
 h = ptr32((c << 2) + d)[0]
 o = h
 a = ptr32(z)[7]
 e = ptr32(z)[8]
 g = ptr32(y)[10]
 k = ptr32(y)[5] * g
 p = ptr32(y)[9] * g
 if not ptr32(y)[3]:
  h = ptr8(a)[0] * n + o + ptr8(g + a)[0] * m + ptr8((g << 1) + a)[0] * l
  a = k + a
 j = ptr32(z)[7] + (ptr32(y)[0] - 1) * k
 while 1:
  d = ptr8(a)[0]
  c = ptr8(g + a)[0]
  b = ptr8((g << 1) + a)[0]
  i = w * d + h + v * c + u * b
  if a == j:
   break
  a = k + a
  if ptr32(y)[2] == 1:
   h = n * d + o + m * c + l * b
   j = j + k
   while a != j:
    d = ptr8(a)[0]
    c = ptr8(g + a)[0]
    b = ptr8((g << 1) + a)[0]
    f = t * d + i + s * c + r * b
    i = w * d + h + v * c + u * b
    h = n * d + o + m * c + l * b
    if uint(f) < uint(q):
     b = f * x >> 24
    else:
     b = (f ^ -1) >> 31
    ptr8(e)[0] = b
    a = k + a
    e = e + p
   break
  d = ptr8(a)[0]
  c = ptr8(g + a)[0]
  b = ptr8((g << 1) + a)[0]
  f = t * d + i + s * c + r * b
  h = n * d + o + m * c + l * b
  if uint(f) < uint(q):
   b = f * x >> 24
  else:
   b = (f ^ -1) >> 31
  ptr8(e)[0] = b
  e = e + p
  if a == j:
   break
  a = k + a
 if e != ptr32(z)[8] + ptr32(y)[4] * p:
  if uint(i) < uint(q):
   a = i * x >> 24
  else:
   a = (i ^ -1) >> 31
  ptr8(e)[0] = a
 return 0

@micropython.viper
def _1_one_pixel(a: int) -> int:
 b = c = 0
 k = a << 2
 a = ptr32(k)[3]
 l = ptr32(k)[4] + (ptr32(ptr32(k)[0])[10] + 3 & -4)
 i = ptr32(k)[7]
 m = 0
 n = ptr32(k)[6]
 while m < n:
  j = ptr32(k)[8] + m
  h = ptr32(k)[4]
  while h < l:
   d = ptr32(a)[0]
   g = ptr32(a)[1]
   f = ptr32(a)[2]
   e = ptr32(a)[3]
   a = 16 + a
   c = l
   while c < i:
    b = ptr32(c)[0] + h
    d = ptr8(b)[0] * (ptr8(a)[0] << 24 >> 24) + d
    g = ptr8(b)[1] * (ptr8(a)[1] << 24 >> 24) + g
    f = ptr8(b)[2] * (ptr8(a)[2] << 24 >> 24) + f
    e = ptr8(b)[3] * (ptr8(a)[3] << 24 >> 24) + e
    a = 4 + a
    c = 4 + c
   b = ptr32(k)[4] + ptr32(ptr32(k)[0])[10] - h
   c = ptr32(a)[0]
   if uint(d) < uint(ptr32(a)[1]):
    c = d * c >> 24
   else:
    c = (d ^ -1) >> 31
   ptr8(j)[0] = c
   j = ptr32(k)[6] + j
   if 1 < b:
    c = ptr32(a)[2]
    d = g
    if uint(d) < uint(ptr32(a)[3]):
     c = d * c >> 24
    else:
     c = (d ^ -1) >> 31
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 2 < b:
    c = ptr32(a)[4]
    d = f
    if uint(d) < uint(ptr32(a)[5]):
     c = d * c >> 24
    else:
     c = (d ^ -1) >> 31
    ptr8(j)[0] = c
    j = ptr32(k)[6] + j
   if 3 < b:
    c = ptr32(a)[6]
    d = e
    if uint(d) < uint(ptr32(a)[7]):
     b = d * c >> 24
    else:
     b = (d ^ -1) >> 31
    ptr8(j)[0] = b
    j = ptr32(k)[6] + j
   a = 32 + a
   h = h + 4
  m = m + 1
 return 0
