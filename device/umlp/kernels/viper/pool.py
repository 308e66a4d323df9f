# Generated from kernels/source/pool.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def highest(a: int) -> int:
 b = c = 0
 d = a
 a = ptr32(d)[0]
 ptr32(d + 32)[0] = ptr32(d)[2]
 j = 0
 k = ptr32(a)[4]
 while j < k:
  b = ptr32(a)[2] * j - ptr32(a)[3]
  c = ptr32(a)[1]
  e = ptr32(a)[0]
  h = b
  if h < 0:
   h = 0
  b = b + c
  if e < b:
   b = e
  ptr32(d + 24)[0] = b - h
  e = 0
  i = ptr32(a)[9]
  while e < i:
   c = ptr32(a)[7] * e - ptr32(a)[8]
   g = ptr32(a)[6]
   f = ptr32(a)[5]
   b = c
   if b < 0:
    b = 0
   c = g + c
   if f < c:
    c = f
   ptr32(d + 28)[0] = c - b
   ptr32(d + 20)[0] = ptr32(d)[1] + (ptr32(a)[5] * h + b) * ptr32(a)[10]
   _0_highest_of_window(d >> 2)
   ptr32(d + 32)[0] = ptr32(d)[8] + ptr32(a)[10]
   e = e + 1
  j = j + 1
 return 0

@micropython.viper
def mean(a: int) -> int:
 b = c = 0
 d = a
 a = ptr32(d)[0]
 ptr32(d + 32)[0] = ptr32(d)[2]
 j = 0
 k = ptr32(a)[4]
 while j < k:
  b = ptr32(a)[2] * j - ptr32(a)[3]
  c = ptr32(a)[1]
  e = ptr32(a)[0]
  h = b
  if h < 0:
   h = 0
  b = b + c
  if e < b:
   b = e
  ptr32(d + 24)[0] = b - h
  e = 0
  i = ptr32(a)[9]
  while e < i:
   c = ptr32(a)[7] * e - ptr32(a)[8]
   g = ptr32(a)[6]
   f = ptr32(a)[5]
   b = c
   if b < 0:
    b = 0
   c = g + c
   if f < c:
    c = f
   ptr32(d + 28)[0] = c - b
   ptr32(d + 20)[0] = ptr32(d)[1] + (ptr32(a)[5] * h + b) * ptr32(a)[10]
   _1_mean_of_window(d >> 2)
   ptr32(d + 32)[0] = ptr32(d)[8] + ptr32(a)[10]
   e = e + 1
  j = j + 1
 return 0

@micropython.viper
def _0_highest_of_window(a: int) -> int:
 b = c = 0
 i = a << 2
 k = 0
 l = ptr32(ptr32(i)[0])[10]
 while k < l:
  f = 0
  c = 0
  d = 0
  e = 0
  b = ptr32(i)[5] + k
  h = ptr32(ptr32(i)[0])[10]
  j = ptr32(i)[6]
  while 0 < j:
   g = ptr32(i)[7]
   while 0 < g:
    a = ptr8(b)[0]
    if f < a:
     f = a
    a = ptr8(b)[1]
    if c < a:
     c = a
    a = ptr8(b)[2]
    if d < a:
     d = a
    a = ptr8(b)[3]
    if e < a:
     e = a
    b = h + b
    g = g - 1
   b = (ptr32(ptr32(i)[0])[5] - ptr32(i)[7]) * h + b
   j = j - 1
  b = ptr32(i)[8] + k
  g = ptr32(ptr32(i)[0])[10] - k
  ptr8(b)[0] = f
  if 1 < g:
   ptr8(1 + b)[0] = c
   if 2 < g:
    ptr8(2 + b)[0] = d
    if 3 < g:
     ptr8(3 + b)[0] = e
  k = k + 4
 return 0

@micropython.viper
def _1_mean_of_window(a: int) -> int:
 b = c = 0
 h = a << 2
 c = ptr32(h)[6] * ptr32(h)[7]
 if c != ptr32(h)[9]:
  a = 1
  d = 0
  b = 16777216
  while b:
   if uint(a) >= uint(c):
    a = a - c
    d = d | b
   a = a << 1
   b = b >> 1
  ptr32(h + 36)[0] = c
  ptr32(h + 40)[0] = d
 j = 0
 k = ptr32(ptr32(h)[0])[10]
 while j < k:
  f = 0
  c = 0
  d = 0
  e = 0
  a = ptr32(h)[5] + j
  g = ptr32(ptr32(h)[0])[10]
  i = ptr32(h)[6]
  while 0 < i:
   b = ptr32(h)[7]
   while 0 < b:
    f = ptr8(a)[0] + f
    c = ptr8(a)[1] + c
    d = ptr8(a)[2] + d
    e = ptr8(a)[3] + e
    a = g + a
    b = b - 1
   a = (ptr32(ptr32(h)[0])[5] - ptr32(h)[7]) * g + a
   i = i - 1
  a = int(uint(ptr32(h)[10] * f) >> 17)
  b = ptr32(h)[3]
  a = (b >> 16) * a + ((65535 & b) * a >> 16) + ptr32(h)[4] >> 13
  if a >> 8:
   a = int(uint((-1 ^ a) >> 31) >> 24)
  b = int(uint(ptr32(h)[10] * c) >> 17)
  c = ptr32(h)[3]
  c = (c >> 16) * b + ((65535 & c) * b >> 16) + ptr32(h)[4] >> 13
  if c >> 8:
   c = int(uint((-1 ^ c) >> 31) >> 24)
  b = int(uint(ptr32(h)[10] * d) >> 17)
  d = ptr32(h)[3]
  d = (d >> 16) * b + ((d & 65535) * b >> 16) + ptr32(h)[4] >> 13
  if d >> 8:
   d = int(uint((d ^ -1) >> 31) >> 24)
  b = int(uint(ptr32(h)[10] * e) >> 17)
  e = ptr32(h)[3]
  e = (e >> 16) * b + ((e & 65535) * b >> 16) + ptr32(h)[4] >> 13
  if e >> 8:
   e = int(uint((e ^ -1) >> 31) >> 24)
  b = ptr32(h)[8] + j
  f = ptr32(ptr32(h)[0])[10] - j
  ptr8(b)[0] = a
  if 1 < f:
   ptr8(1 + b)[0] = c
   if 2 < f:
    ptr8(2 + b)[0] = d
    if 3 < f:
     ptr8(3 + b)[0] = e
  j = j + 4
 return 0
