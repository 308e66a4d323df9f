# Generated from kernels/source/softmax.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def softmax_runs(a: int) -> int:
 b = c = 0
 h = a
 f = ptr32(h)[0]
 k = ptr32(h)[1]
 l = ptr32(h)[4] << 1
 m = ptr32(h)[3]
 while 0 < m:
  b = -32768
  c = 0
  g = 15
  a = f
  e = f + l
  while a < e:
   d = ptr16(a)[0] << 16 >> 16
   if b < d:
    b = d
   a = 2 + a
  d = k
  j = k + l
  while d < j:
   e = ptr32(h)[2]
   a = (b - (ptr16(f)[0] << 16 >> 16)) * ptr32(h)[5] >> ptr32(h)[6]
   if 24575 < a:
    a = 24575
   e = (a >> 7 << 1) + e
   i = ptr16(e)[0]
   a = i - ((i - ptr16(e)[1]) * (127 & a) >> 7)
   ptr16(d)[0] = a
   c = c + a
   f = f + 2
   d = d + 2
  while c >> 16:
   c = c >> 1
   g = g + 1
  b = 32768
  d = 0
  a = 32768
  while a:
   if uint(b) >= uint(c):
    b = b - c
    d = d | a
   b = b << 1
   a = a >> 1
  c = k
  a = k + l
  while c < a:
   b = ptr16(c)[0] * d >> g
   ptr16(c)[0] = b - (b >> 15)
   c = 2 + c
  k = k + l
  m = m - 1
 return 0
