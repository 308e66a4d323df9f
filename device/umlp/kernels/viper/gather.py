# Generated from kernels/source/gather.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def copy(a: int) -> int:
 b = c = 0
 f = a
 l = 0
 o = ptr32(f)[3]
 while l < o:
  k = 0
  n = ptr32(f)[6]
  while k < n:
   j = 0
   m = ptr32(f)[9]
   while j < m:
    i = ptr32(f)[0] + ptr32(f)[4] * l + ptr32(f)[7] * k + ptr32(f)[10] * j
    h = ptr32(f)[1] + ptr32(f)[5] * l + ptr32(f)[8] * k + ptr32(f)[11] * j
    g = ptr32(f)[12]
    while 0 < g:
     if ptr32(f)[2] == 4:
      c = i
      b = h
      e = ptr32(f)[16]
      d = ptr32(f)[17]
      a = ptr32(f)[15]
      while 0 < a:
       ptr32(b)[0] = ptr32(c)[0]
       c = e + c
       b = d + b
       a = a - 1
     elif ptr32(f)[2] == 2:
      c = i
      b = h
      e = ptr32(f)[16]
      d = ptr32(f)[17]
      a = ptr32(f)[15]
      while 0 < a:
       ptr16(b)[0] = ptr16(c)[0]
       c = e + c
       b = d + b
       a = a - 1
     else:
      c = i
      b = h
      e = ptr32(f)[16]
      d = ptr32(f)[17]
      a = ptr32(f)[15]
      while 0 < a:
       ptr8(b)[0] = ptr8(c)[0]
       c = e + c
       b = d + b
       a = a - 1
     i = ptr32(f)[13] + i
     h = ptr32(f)[14] + h
     g = g - 1
    j = j + 1
   k = k + 1
  l = l + 1
 return 0
