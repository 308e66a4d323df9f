# Generated from kernels/source/weights.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def widen_rows(a: int) -> int:
 b = c = 0
 k = a
 h = ptr32(k)[7]
 e = ptr32(k)[6]
 m = ptr32(k)[4]
 n = ptr32(k)[4] + ptr32(k)[5]
 while m < n:
  a = (ptr32(k)[3] - 1 >> 2 << 3) + h
  ptr32(a)[0] = 0
  ptr32(4 + a)[0] = 0
  f = ptr32(k)[2]
  l = 0
  if f == 16:
   i = ptr32(k)[0] + ptr32(k)[1] * m
  elif f == 8:
   i = ptr32(k)[0] + (m >> 2) * ptr32(k)[1] + ((m & 3) << 2)
  else:
   i = ptr32(k)[0] + (m >> 2) * ptr32(k)[1] + ((m & 2) << 1)
   l = (m & 1) << 2
  g = 0
  a = 0
  c = 0
  j = ptr32(k)[3]
  while c < j:
   if f == 16:
    d = ptr16((c << 1) + i)[0] << 16 >> 16
   else:
    b = ptr8((f << 1) * (c >> 2) + i + (3 & c))[0]
    d = b - 128 if f == 8 else (b >> l & 15) - 8
   g = g + d
   b = d
   if b < 0:
    b = 0 - b
   if a < b:
    a = b
   ptr16((c << 1) + h)[0] = (ptr16(e)[0] << 16 >> 16) * d + (1 << (ptr16(e)[1] << 16 >> 16) >> 1) >> (ptr16(e)[1] << 16 >> 16)
   c = 1 + c
  ptr32(e + 4)[0] = g
  ptr32(e + 8)[0] = a
  h = ptr32(k)[8] + h
  e = e + 12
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
