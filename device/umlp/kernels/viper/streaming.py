# Generated from kernels/source/streaming.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def pause(a: int) -> int:
 return ptr32(a)[0]

@micropython.viper
def digest(a: int) -> int:
 b = c = 0
 e = a
 b = 789269575
 a = ptr32(e)[0]
 c = 0
 f = ptr32(ptr32(e)[1])[0] + a
 d = f - 28
 while uint(a) < uint(d):
  c = (((((((c * b + ptr32(a)[0]) * b + ptr32(a)[1]) * b + ptr32(a)[2]) * b + ptr32(a)[3]) * b + ptr32(a)[4]) * b + ptr32(a)[5]) * b + ptr32(a)[6]) * b + ptr32(a)[7]
  a = 32 + a
 d = f
 while uint(a) < uint(d):
  c = c * b + ptr32(a)[0]
  a = 4 + a
 ptr32(ptr32(e)[1])[0] = (c >> 15 ^ c) & 1073741823
 return 0
