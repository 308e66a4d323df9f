# Generated from kernels/source/cepstrum.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def cepstrum(a: int) -> int:
 b = c = 0
 g = a
 h = ptr32(g)[0]
 f = ptr32(g)[1]
 i = ptr32(g)[3]
 while 0 < i:
  b = ptr32(g)[2]
  d = (ptr32(g)[4] << 1) + h
  e = ptr32(g)[5]
  while 0 < e:
   c = 1 << ptr32(g)[6] >> 1
   a = h
   while a < d:
    c = (ptr16(a)[0] << 16 >> 16) * (ptr16(b)[0] << 16 >> 16) + c
    b = 2 + b
    a = 2 + a
   a = c >> ptr32(g)[6]
   if a < -32767:
    a = -32767
   if 32767 < a:
    a = 32767
   ptr16(f)[0] = a
   f = f + 2
   e = e - 1
  h = d
  i = i - 1
 return 0
