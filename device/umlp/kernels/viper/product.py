# Generated from kernels/source/product.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def multiply(a: int) -> int:
 b = c = 0
 d = ptr32(a)[0]
 c = ptr32(a)[1]
 e = ptr32(a)[6]
 f = ptr32(a)[10]
 i = ptr32(a)[7]
 h = ptr32(a)[8]
 g = ptr32(a)[9]
 b = ptr32(a)[2]
 j = ptr32(a)[2] + ptr32(a)[3]
 while b < j:
  a = ptr8(c)[0]
  a = ptr8(d)[0] * (i * a + h) + (g * a + f) >> e
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(b)[0] = a
  d = d + 1
  c = 1 + c
  b = 1 + b
 return 0

@micropython.viper
def gate(a: int) -> int:
 b = c = 0
 h = a
 e = ptr32(h)[5]
 i = ptr32(h)[6]
 k = 0
 l = ptr32(h)[5]
 j = ptr32(h)[1]
 m = ptr32(h)[1] + ptr32(h)[3]
 while j < m:
  g = ptr8(j)[0] * ptr32(h)[7] + ptr32(h)[8]
  f = ptr8(j)[0] * ptr32(h)[9] + ptr32(h)[10]
  d = ptr32(h)[0] + k
  c = ptr32(h)[2] + k
  b = ptr32(h)[4]
  while 0 < b:
   a = ptr8(d)[0] * g + f >> i
   if a >> 8:
    a = int(uint((-1 ^ a) >> 31) >> 24)
   ptr8(c)[0] = a
   d = d + e
   c = e + c
   b = b - 1
  k = k + 1
  l = l - 1
  if not l:
   k = (ptr32(h)[4] - 1) * e + k
   l = e
  j = j + 1
 return 0
