# Generated from kernels/source/dense.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def narrow(a: int) -> int:
 b = c = 0
 c = ptr32(a)[0]
 e = ptr32(a)[3]
 d = ptr32(a)[4]
 b = ptr32(a)[1]
 f = ptr32(a)[1] + ptr32(a)[2]
 while b < f:
  a = (ptr16(c)[0] << 16 >> 16) * e + d >> 15
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  ptr8(b)[0] = a
  c = 2 + c
  b = 1 + b
 return 0

@micropython.viper
def list_bytes(a: int) -> int:
 b = c = 0
 k = a
 i = -16843010
 h = 8323199
 l = 65537
 g = ptr32(k)[3] << 1
 c = ptr32(k)[2] + 8
 d = 0
 f = 0
 b = ptr32(k)[0]
 j = ptr32(k)[0] + (ptr32(k)[1] << 2)
 while b < j:
  a = ptr32(b)[0] & i
  if a:
   ptr32(c)[0] = d
   a = a << 15 | int(uint(a) >> 17)
   e = h & a
   a = a >> 8 & h
   ptr32(4 + c)[0] = e
   ptr32(8 + c)[0] = a
   f = int(uint((e + a) * l) >> 16) + f
   c = 12 + c
  d = d + g
  b = 4 + b
 ptr32(ptr32(k)[2])[0] = c
 ptr32(ptr32(k)[2] + 4)[0] = 0 - (f << ptr32(k)[3] - 1)
 return 0

@micropython.viper
def dot8(a: int) -> int:
 b = c = 0
 d = a
 b = 16711935
 k = ptr32(d)[0]
 o = ptr32(d)[2]
 n = ptr32(d)[5]
 q = ptr32(d)[3] + 8
 l = ptr32(ptr32(d)[3])[0]
 p = ptr32(ptr32(d)[3])[1]
 m = ptr32(d)[4]
 r = ptr32(d)[4] + (ptr32(d)[1] << 4)
 while m < r:
  d = q
  g = p
  j = g
  i = g
  h = g
  while d != l:
   c = ptr32(d)[0] + k
   e = ptr32(d)[1]
   f = ptr32(d)[2]
   d = d + 12
   a = ptr32(c)[0]
   j = int(uint((a >> 8 & b) * f) >> 16) + j + int(uint((a & b) * e) >> 16)
   a = ptr32(c)[1]
   i = int(uint((a >> 8 & b) * f) >> 16) + i + int(uint((a & b) * e) >> 16)
   a = ptr32(c)[2]
   h = int(uint((a >> 8 & b) * f) >> 16) + h + int(uint((a & b) * e) >> 16)
   c = ptr32(c)[3]
   g = int(uint((c >> 8 & b) * f) >> 16) + g + int(uint((c & b) * e) >> 16)
  ptr32(m)[0] = j << n
  ptr32(m + 4)[0] = i << n
  ptr32(m + 8)[0] = h << n
  ptr32(m + 12)[0] = g << n
  k = k + o
  m = m + 16
 return 0

@micropython.viper
def dot4(a: int) -> int:
 b = c = 0
 c = a
 b = 983055
 k = ptr32(c)[0]
 o = ptr32(c)[2]
 n = ptr32(c)[5]
 q = ptr32(c)[3] + 8
 l = ptr32(ptr32(c)[3])[0]
 p = ptr32(ptr32(c)[3])[1]
 m = ptr32(c)[4]
 r = ptr32(c)[4] + (ptr32(c)[1] << 4)
 while m < r:
  c = q
  g = p
  j = g
  i = g
  h = g
  while c != l:
   f = ptr32(c)[0] + k
   d = ptr32(c)[1]
   e = ptr32(c)[2]
   c = 12 + c
   a = ptr32(f)[0]
   i = int(uint((a >> 12 & b) * e + (a >> 4 & b) * d) >> 16) + i
   j = int(uint((a >> 8 & b) * e + (a & b) * d) >> 16) + j
   a = ptr32(f)[1]
   g = int(uint((a >> 12 & b) * e + (a >> 4 & b) * d) >> 16) + g
   h = int(uint((a >> 8 & b) * e + (a & b) * d) >> 16) + h
  ptr32(m)[0] = j << n
  ptr32(m + 4)[0] = i << n
  ptr32(m + 8)[0] = h << n
  ptr32(m + 12)[0] = g << n
  k = k + o
  m = m + 16
 return 0

@micropython.viper
def list_values(a: int) -> int:
 b = c = 0
 e = a
 d = ptr32(e)[0]
 b = ptr32(e)[2] + 8
 a = d
 c = (ptr32(e)[1] << 3) + d
 while a < c:
  if ptr32(a)[0] | ptr32(a)[1]:
   ptr16(b)[0] = a - d
   b = 2 + b
  a = 8 + a
 ptr32(ptr32(e)[2])[0] = b
 return 0

@micropython.viper
def dot16(a: int) -> int:
 b = c = 0
 k = a
 g = ptr32(k)[0]
 i = ptr32(k)[6]
 l = ptr32(k)[3]
 j = ptr32(k)[4]
 m = ptr32(k)[4] + (ptr32(k)[1] << 2)
 while j < m:
  f = l + 8
  h = ptr32(l)[0]
  d = 0
  e = 0
  while f != h:
   a = ptr16(f)[0]
   c = g + a
   b = i + a
   a = (ptr16(c)[0] << 16 >> 16) * (ptr16(b)[0] << 16 >> 16) + (ptr16(c)[1] << 16 >> 16) * (ptr16(b)[1] << 16 >> 16)
   d = d + a
   e = (a >> 16) + e
   a = (ptr16(c)[2] << 16 >> 16) * (ptr16(b)[2] << 16 >> 16) + (ptr16(c)[3] << 16 >> 16) * (ptr16(b)[3] << 16 >> 16)
   d = d + a
   e = (a >> 16) + e
   f = f + 2
  a = (d - (e << 16) >> 16) + e
  b = ptr32(k)[5]
  if int(uint((a >> 14 + b) + 1) >> 1):
   ptr32(j)[0] = int(-16384) << 16 if a < 0 else 1073741823
  else:
   ptr32(j)[0] = a << 16 - b | (d & 65535) >> b
  g = ptr32(k)[2] + g
  j = j + 4
 return 0

@micropython.viper
def finish_bytes(a: int) -> int:
 b = c = 0
 f = ptr32(a)[0]
 d = ptr32(a)[2]
 h = ptr32(a)[3]
 e = (ptr32(a)[1] << 2) + d
 j = ptr32(a)[5]
 i = ptr32(a)[6]
 g = i >> 15
 if g >> 8:
  g = int(uint((g ^ -1) >> 31) >> 24)
 c = ptr32(a)[4]
 k = ptr32(a)[4] + ptr32(a)[1]
 while uint(c) < uint(k):
  b = ptr32(f)[0]
  a = ptr16(e)[0]
  a = (b >> 16) * a + ((65535 & b) * a >> 16) + ptr32(d)[0] >> h
  b = g
  if 0 < a:
   if 32767 < a:
    a = 32767
   b = j * a + i >> 15
   if b >> 8:
    b = int(uint((-1 ^ b) >> 31) >> 24)
  ptr8(c)[0] = b
  f = f + 4
  e = e + 2
  d = d + 4
  c = 1 + c
  b = ptr32(f)[0]
  a = ptr16(e)[0]
  a = (b >> 16) * a + ((65535 & b) * a >> 16) + ptr32(d)[0] >> h
  b = g
  if 0 < a:
   if 32767 < a:
    a = 32767
   b = j * a + i >> 15
   if b >> 8:
    b = int(uint((-1 ^ b) >> 31) >> 24)
  ptr8(c)[0] = b
  f = f + 4
  e = e + 2
  d = d + 4
  c = 1 + c
 return 0

@micropython.viper
def finish_values(a: int) -> int:
 b = c = 0
 j = 65536
 e = ptr32(a)[0]
 c = ptr32(a)[2]
 h = ptr32(a)[3]
 g = ptr32(a)[5]
 d = (ptr32(a)[1] << 2) + c
 b = ptr32(a)[4]
 i = ptr32(a)[4] + (ptr32(a)[1] << 1)
 while b < i:
  f = ptr32(e)[0]
  a = ptr16(d)[0]
  a = (f >> 16) * a + ((f & 65535) * a >> 16) + ptr32(c)[0] >> h
  if a >= 0:
   if a >> 15:
    a = int(uint((-1 ^ a) >> 31) >> 17)
  elif not g:
   a = 0
  else:
   a = a if g == j else (a >> 16) * g + ((65535 & a) * g >> 16)
   if a < -32767:
    a = -32767
  ptr16(b)[0] = a
  e = e + 4
  d = d + 2
  c = 4 + c
  b = 2 + b
 return 0

@micropython.viper
def squash(a: int) -> int:
 b = c = 0
 g = ptr32(a)[2]
 f = ptr32(a)[3]
 c = ptr32(a)[0]
 h = ptr32(a)[0] + (ptr32(a)[1] << 1)
 while c < h:
  d = ptr16(c)[0] << 16 >> 16
  a = d
  if a < 0:
   a = 0 - a
  if 24575 < a:
   a = 24575
  b = (a >> 7 << 1) + g
  e = ptr16(b)[0]
  b = e - ((e - ptr16(b)[1]) * (127 & a) >> 7)
  if not f:
   b = b >> 1
  a = 32768 - b
  a = a - (a >> 15)
  if d < 0:
   a = 0 - a if f else b
  ptr16(c)[0] = a
  c = 2 + c
 return 0
