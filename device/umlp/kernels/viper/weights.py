# Generated from kernels/source/weights.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def widen_rows(a: int) -> int:
 b = c = 0
 j = a
 k = ptr32(j)[7]
 l = ptr32(j)[6]
 m = ptr32(j)[4]
 n = ptr32(j)[4] + ptr32(j)[5]
 while m < n:
  e = (ptr32(j)[3] << 1) + k
  f = ptr32(j)[2]
  if f == 16:
   c = ptr32(j)[0] + ptr32(j)[1] * m
   a = k
   b = (ptr32(j)[3] << 1) + k
   while a < b:
    ptr16(a)[0] = ptr16(c)[0] << 16 >> 16
    c = 2 + c
    a = 2 + a
  else:
   c = ptr32(j)[0] + (m >> 2) * ptr32(j)[1] + ((m & 3) << 2 if f == 8 else (m & 2) << 1)
   g = 0 if f == 8 else (m & 1) << 2
   a = 1 << f - 1
   b = k
   h = (ptr32(j)[3] + 3 >> 2 << 3) + k
   while b < h:
    d = ptr32(c)[0] >> g
    ptr16(b)[0] = ((a << 1) - 1 & d) - a
    ptr16(2 + b)[0] = (d >> 8 & (a << 1) - 1) - a
    ptr16(4 + b)[0] = (d >> 16 & (a << 1) - 1) - a
    ptr16(6 + b)[0] = (d >> 24 & (a << 1) - 1) - a
    c = (f << 1) + c
    b = 8 + b
  i = ptr16(l)[0] << 16 >> 16
  g = ptr16(l)[1] << 16 >> 16
  h = 1 << g >> 1
  f = 0
  a = 0
  b = k
  while b < e:
   d = ptr16(b)[0] << 16 >> 16
   f = f + d
   c = d
   if c < 0:
    c = 0 - c
   if a < c:
    a = c
   ptr16(b)[0] = d * i + h >> g
   b = 2 + b
  ptr32(l + 4)[0] = f
  ptr32(l + 8)[0] = a
  a = (ptr32(j)[3] + 3 >> 2 << 3) + k
  while e < a:
   ptr16(e)[0] = 0
   e = e + 2
  k = ptr32(j)[8] + k
  l = l + 12
  m = m + 1
 return 0

@micropython.viper
def copy(a: int) -> int:
 b = c = 0
 c = a
 b = ptr32(c)[0]
 a = ptr32(c)[1]
 c = ptr32(c)[1] + ptr32(c)[2]
 while a < c:
  ptr32(a)[0] = ptr32(b)[0]
  b = 4 + b
  a = 4 + a
 return 0
