# Generated from kernels/source/widening.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def widen(a: int) -> int:
 b = 0
 b = ptr32(a)[0]
 a = ptr32(a)[1] - 1
 while -1 < a:
  ptr16((a << 1) + b)[0] = ptr8(b + a)[0] << 7
  a = a - 1
 return 0
