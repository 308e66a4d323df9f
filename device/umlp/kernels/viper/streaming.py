# Generated from kernels/source/streaming.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def pause(a: int) -> int:
 return ptr32(a)[0]

@micropython.viper
def verify(a: int) -> int:
 b = c = 0
 e = a
 b = 789269575
 a = ptr32(e)[2]
 f = ptr32(e)[3] + a
 c = 0
 d = f - 60
 while uint(a) < uint(d):
  c = (((((((((((((((c * b + ptr32(a)[0]) * b + ptr32(a)[1]) * b + ptr32(a)[2]) * b + ptr32(a)[3]) * b + ptr32(a)[4]) * b + ptr32(a)[5]) * b + ptr32(a)[6]) * b + ptr32(a)[7]) * b + ptr32(a)[8]) * b + ptr32(a)[9]) * b + ptr32(a)[10]) * b + ptr32(a)[11]) * b + ptr32(a)[12]) * b + ptr32(a)[13]) * b + ptr32(a)[14]) * b + ptr32(a)[15]
  a = 64 + a
 d = f
 while uint(a) < uint(d):
  c = c * b + ptr32(a)[0]
  a = 4 + a
 return 0 if (c >> 15 ^ c) & 1073741823 == ptr32(e)[4] else ptr32(e)[0]

@micropython.viper
def digest(a: int) -> int:
 b = c = 0
 c = a
 b = 789269575
 f = ptr32(c)[1]
 a = ptr32(c)[0]
 e = ptr32(ptr32(c)[1])[0] + a
 c = 0
 d = e - 60
 while uint(a) < uint(d):
  c = (((((((((((((((c * b + ptr32(a)[0]) * b + ptr32(a)[1]) * b + ptr32(a)[2]) * b + ptr32(a)[3]) * b + ptr32(a)[4]) * b + ptr32(a)[5]) * b + ptr32(a)[6]) * b + ptr32(a)[7]) * b + ptr32(a)[8]) * b + ptr32(a)[9]) * b + ptr32(a)[10]) * b + ptr32(a)[11]) * b + ptr32(a)[12]) * b + ptr32(a)[13]) * b + ptr32(a)[14]) * b + ptr32(a)[15]
  a = 64 + a
 d = e
 while uint(a) < uint(d):
  c = c * b + ptr32(a)[0]
  a = 4 + a
 ptr32(f)[0] = (c >> 15 ^ c) & 1073741823
 return 0
