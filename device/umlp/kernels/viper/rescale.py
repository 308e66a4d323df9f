# Generated from kernels/source/rescale.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def rescale_bytes(a: int) -> int:
 b = c = 0
 l = a
 e = ptr32(l)[4]
 h = ptr32(l)[5]
 k = ptr32(l)[6]
 i = 0
 m = ptr32(l)[4]
 while i < m:
  b = ptr32(l)[2] + (i << 3)
  f = ptr16(b)[0] << 16 >> 16
  g = ptr16(b)[1] << 16 >> 16
  j = ptr32(b)[1]
  c = ptr32(l)[0] + i
  b = ptr32(l)[1] + i
  if f == g:
   g = j - k * f
   d = ptr32(l)[3]
   while 0 < d:
    a = ptr8(c)[0] * f + g >> h
    if a >> 8:
     a = int(uint((-1 ^ a) >> 31) >> 24)
    ptr8(b)[0] = a
    c = e + c
    b = e + b
    d = d - 1
  else:
   d = ptr32(l)[3]
   while 0 < d:
    a = ptr8(c)[0] - k
    a = (g if a < 0 else f) * a + j >> h
    if a >> 8:
     a = int(uint((-1 ^ a) >> 31) >> 24)
    ptr8(b)[0] = a
    c = e + c
    b = e + b
    d = d - 1
  i = i + 1
 return 0

@micropython.viper
def rescale_values(a: int) -> int:
 b = c = 0
 f = a
 g = ptr32(f)[4] << 1
 k = ptr32(f)[5]
 l = ptr32(f)[6]
 m = 0
 n = ptr32(f)[4]
 while m < n:
  a = ptr32(f)[2] + (m << 3)
  i = ptr16(a)[0] << 16 >> 16
  j = ptr16(a)[1] << 16 >> 16
  h = ptr32(a)[1]
  e = ptr32(f)[0] + (m << 1)
  d = ptr32(f)[1] + (m << 1)
  c = ptr32(f)[3]
  while 0 < c:
   a = (ptr16(e)[0] << 16 >> 16) - l
   a = (j if a < 0 else i) * a + h >> k
   b = ptr32(f)[7]
   if a < b:
    a = b
   b = ptr32(f)[8]
   if b < a:
    a = b
   ptr16(d)[0] = a
   e = e + g
   d = d + g
   c = c - 1
  m = m + 1
 return 0
