# Generated from kernels/source/resize.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def resize_bytes(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[1]
 j = 0
 k = ptr32(g)[5]
 while j < k:
  b = ptr32(g)[8]
  d = ptr32(g)[4]
  a = ptr32(g)[6] + ptr32(g)[7] * j
  if a < 0:
   a = 0
  if b < a:
   a = b
  b = (a >> 16) * d
  f = (65535 & a) >> 2
  c = ptr32(g)[0] + b
  d = ptr32(g)[0] + (d + b if f else b)
  b = ptr32(g)[2]
  a = ptr32(g)[4]
  while 0 < a:
   h = ptr8(c)[0]
   ptr16(b)[0] = (h << 7) + ((ptr8(d)[0] - h) * f >> 7)
   c = 1 + c
   d = d + 1
   b = 2 + b
   a = a - 1
  h = 0
  i = ptr32(g)[9]
  while h < i:
   b = ptr32(g)[12]
   c = ptr32(g)[3] << 1
   a = ptr32(g)[10] + ptr32(g)[11] * h
   if a < 0:
    a = 0
   if b < a:
    a = b
   b = (a >> 16) * c
   f = (65535 & a) >> 2
   d = ptr32(g)[2] + b
   b = (b + c if f else b) + ptr32(g)[2]
   a = ptr32(g)[3]
   while 0 < a:
    c = ptr16(d)[0] << 16 >> 16
    ptr8(e)[0] = (((ptr16(b)[0] << 16 >> 16) - c) * f >> 14) + c + 64 >> 7
    d = d + 2
    b = 2 + b
    e = e + 1
    a = a - 1
   h = h + 1
  j = j + 1
 return 0

@micropython.viper
def resize_values(a: int) -> int:
 b = c = 0
 g = a
 e = ptr32(g)[1]
 j = 0
 k = ptr32(g)[5]
 while j < k:
  b = ptr32(g)[8]
  d = ptr32(g)[4] << 1
  a = ptr32(g)[6] + ptr32(g)[7] * j
  if a < 0:
   a = 0
  if b < a:
   a = b
  b = (a >> 16) * d
  f = (65535 & a) >> 2
  c = ptr32(g)[0] + b
  d = ptr32(g)[0] + (d + b if f else b)
  b = ptr32(g)[2]
  a = ptr32(g)[4]
  while 0 < a:
   h = ptr16(c)[0] << 16 >> 16
   ptr16(b)[0] = (((ptr16(d)[0] << 16 >> 16) - h) * f + 8192 >> 14) + h
   c = 2 + c
   d = d + 2
   b = 2 + b
   a = a - 1
  h = 0
  i = ptr32(g)[9]
  while h < i:
   b = ptr32(g)[12]
   c = ptr32(g)[3] << 1
   a = ptr32(g)[10] + ptr32(g)[11] * h
   if a < 0:
    a = 0
   if b < a:
    a = b
   b = (a >> 16) * c
   f = (65535 & a) >> 2
   d = ptr32(g)[2] + b
   b = (b + c if f else b) + ptr32(g)[2]
   a = ptr32(g)[3]
   while 0 < a:
    c = ptr16(d)[0] << 16 >> 16
    ptr16(e)[0] = (((ptr16(b)[0] << 16 >> 16) - c) * f + 8192 >> 14) + c
    d = d + 2
    b = 2 + b
    e = e + 2
    a = a - 1
   h = h + 1
  j = j + 1
 return 0
