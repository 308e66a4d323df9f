# Generated from kernels/source/rocket.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def rocket(a: int) -> int:
 b = c = 0
 p = a
 s = 536870912
 q = 0
 t = ptr32(p)[3]
 while q < t:
  c = ptr32(p)[2] + q * 28
  r = ptr32(p)[1] + (q << 3)
  n = ptr16(c)[0]
  l = ptr16(c)[1]
  m = ptr16(c)[2]
  k = ptr16(c)[3]
  o = ptr16(c)[5] << 16 >> 16
  e = ptr16(c)[4]
  d = ptr32(p)[4]
  a = n
  if a < l:
   a = l
  b = m
  if b < k:
   b = k
  if a < b:
   a = b
  a = d - a
  if a < e:
   e = a
  a = ptr32(p)[0]
  j = ptr32(p)[5]
  d = 0
  i = 0
  h = 0
  g = 0
  f = 0
  while 0 < e:
   b = (ptr16((n << 1) + a)[0] << 16 >> 16) + (ptr16((l << 1) + a)[0] << 16 >> 16) + ((ptr16((m << 1) + a)[0] << 16 >> 16) + (ptr16((k << 1) + a)[0] << 16 >> 16)) * o
   i = i - (ptr32(c)[3] - b >> 31)
   h = h - (ptr32(c)[4] - b >> 31)
   g = g - (ptr32(c)[5] - b >> 31)
   f = f - (ptr32(c)[6] - b >> 31)
   a = (j << 1) + a
   e = e - j
   d = d + 1
  if d < 1:
   d = 1
  a = 1
  c = 0
  b = s
  while b:
   if uint(a) >= uint(d):
    a = a - d
    c = c | b
   a = a << 1
   b = b >> 1
  ptr16(r)[0] = i * c >> 15
  ptr16(r + 2)[0] = h * c >> 15
  ptr16(r + 4)[0] = g * c >> 15
  ptr16(r + 6)[0] = f * c >> 15
  q = q + 1
 return 0
