# Generated from kernels/source/recurrent.py by umlp's compiler. Do not edit.
import micropython

@micropython.viper
def clear(a: int) -> int:
 b = 0
 b = a
 a = ptr32(b)[0]
 b = ptr32(b)[0] + ptr32(b)[1]
 while a < b:
  ptr32(a)[0] = 0
  a = 4 + a
 return 0

@micropython.viper
def repeat(a: int) -> int:
 b = 0
 b = ptr32(ptr32(a)[0])[0] + 1
 ptr32(ptr32(a)[0])[0] = b
 return -6 if b < ptr32(a)[1] else 0

@micropython.viper
def copy(a: int) -> int:
 b = c = 0
 c = ptr32(ptr32(a)[0])[0]
 d = ptr32(a)[1]
 b = ptr32(a)[2] + ptr32(a)[3] * c
 c = ptr32(a)[4] + ptr32(a)[5] * c
 if d & 3:
  a = 0
  while a < d:
   ptr8(c + a)[0] = ptr8(b + a)[0]
   a = 1 + a
 else:
  a = d + b
  while b < a:
   ptr32(c)[0] = ptr32(b)[0]
   c = 4 + c
   b = 4 + b
 return 0

@micropython.viper
def finish(a: int) -> int:
 b = c = 0
 b = a
 d = ptr32(b)[2]
 f = ptr32(b)[3]
 e = (ptr32(b)[1] << 2) + d
 a = ptr32(b)[0]
 g = ptr32(b)[0] + (ptr32(b)[1] << 2)
 while a < g:
  c = ptr32(a)[0]
  b = ptr16(e)[0]
  ptr32(a)[0] = (c >> 16) * b + ((65535 & c) * b >> 16) + ptr32(d)[0] >> f
  c = ptr32(a)[1]
  b = ptr16(e)[1]
  ptr32(4 + a)[0] = (c >> 16) * b + ((65535 & c) * b >> 16) + ptr32(d)[1] >> f
  d = d + 8
  e = e + 4
  a = 8 + a
 return 0

@micropython.viper
def lstm_memory(a: int) -> int:
 b = c = 0
 d = a
 i = ptr32(d)[3]
 g = ptr32(d)[0]
 j = ptr32(d)[0] + ptr32(d)[2]
 while g < j:
  f = ptr32(d)[2] + g
  a = ptr32(d)[2] + f
  b = ptr32(a)[0] + ptr32(ptr32(d)[1] + a)[0]
  if b << 16 >> 16 != b:
   b = -32768 if b < 0 else 32767
  e = ptr32(d)[5]
  a = b
  if a < 0:
   a = 0 - a
  if 24575 < a:
   a = 24575
  e = (a >> 7 << 1) + e
  c = ptr16(e)[0]
  a = 32768 - (c - ((c - ptr16(e)[1]) * (127 & a) >> 7))
  b = (0 - a if b < 0 else a) << 4
  e = ptr32(g)[0] + ptr32(ptr32(d)[1] + g)[0]
  a = e
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   c = ptr32(d)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = (b >> 16) * a + ((65535 & b) * a >> 16) + 64 >> 7
  else:
   c = ptr32(d)[5]
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (b >> 16) * a + ((65535 & b) * a >> 16)
  e = a if e < 0 else b - a
  b = ptr32(i)[0]
  f = ptr32(f)[0] + ptr32(ptr32(d)[1] + f)[0]
  a = f
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   c = ptr32(d)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = (b >> 16) * a + ((65535 & b) * a >> 16) + 64 >> 7
  else:
   c = ptr32(d)[5]
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (b >> 16) * a + ((65535 & b) * a >> 16)
  a = (a if f < 0 else b - a) + e
  b = ptr32(d)[7]
  if b < a:
   a = b
  b = 0 - ptr32(d)[7]
  if a < b:
   a = b
  ptr32(i)[0] = a
  i = i + 4
  g = g + 4
 return 0

@micropython.viper
def lstm_hidden(a: int) -> int:
 b = c = 0
 e = a
 h = ptr32(e)[3]
 g = ptr32(e)[4]
 f = ptr32(e)[0] + ptr32(e)[2] * 3
 j = ptr32(e)[2] + f
 while f < j:
  b = ptr32(h)[0] + 64 >> 7
  if b << 16 >> 16 != b:
   b = -32768 if b < 0 else 32767
  c = ptr32(e)[5]
  a = b
  if a < 0:
   a = 0 - a
  if 24575 < a:
   a = 24575
  c = (a >> 7 << 1) + c
  d = ptr16(c)[0]
  a = 32768 - (d - ((d - ptr16(c)[1]) * (127 & a) >> 7))
  b = 0 - a if b < 0 else a
  c = ptr32(f)[0] + ptr32(ptr32(e)[1] + f)[0]
  a = c
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   d = ptr32(e)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   d = (a >> 7 << 1) + d
   i = ptr16(d)[0]
   a = i - ((i - ptr16(d)[1]) * (127 & a) >> 7)
   a = (b >> 16) * a + ((65535 & b) * a >> 16) + 64 >> 7
  else:
   d = ptr32(e)[5]
   if 24575 < a:
    a = 24575
   d = (a >> 7 << 1) + d
   i = ptr16(d)[0]
   a = i - ((i - ptr16(d)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (b >> 16) * a + ((65535 & b) * a >> 16)
  a = a if c < 0 else b - a
  b = ptr32(e)[9]
  if b < a:
   a = b
  b = ptr32(e)[8]
  if a < b:
   a = b
  ptr16(g)[0] = a
  h = h + 4
  g = g + 2
  f = f + 4
 return 0

@micropython.viper
def gru(a: int) -> int:
 b = c = 0
 d = a
 h = ptr32(d)[3]
 i = ptr32(d)[4]
 e = ptr32(d)[0]
 k = ptr32(d)[0] + ptr32(d)[2]
 while e < k:
  a = (ptr32(d)[2] << 1) + e
  b = ptr32(a)[0] + ptr32(ptr32(d)[1] + a)[0]
  if b << 16 >> 16 != b:
   b = -32768 if b < 0 else 32767
  c = ptr32(d)[5]
  a = b
  if a < 0:
   a = 0 - a
  if 24575 < a:
   a = 24575
  c = (a >> 7 << 1) + c
  f = ptr16(c)[0]
  a = 32768 - (f - ((f - ptr16(c)[1]) * (127 & a) >> 7))
  f = (0 - a if b < 0 else a) << 4
  b = ptr32(h)[0] - f
  c = ptr32(e)[0] + ptr32(ptr32(d)[1] + e)[0]
  a = c
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   g = ptr32(d)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   g = (a >> 7 << 1) + g
   j = ptr16(g)[0]
   a = j - ((j - ptr16(g)[1]) * (127 & a) >> 7)
   a = (b >> 16) * a + ((65535 & b) * a >> 16) + 64 >> 7
  else:
   g = ptr32(d)[5]
   if 24575 < a:
    a = 24575
   g = (a >> 7 << 1) + g
   j = ptr16(g)[0]
   a = j - ((j - ptr16(g)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (b >> 16) * a + ((65535 & b) * a >> 16)
  a = (a if c < 0 else b - a) + f
  ptr32(h)[0] = a
  a = a >> 4
  b = ptr32(d)[9]
  if b < a:
   a = b
  b = ptr32(d)[8]
  if a < b:
   a = b
  ptr16(i)[0] = a
  h = h + 4
  i = i + 2
  e = e + 4
 return 0

@micropython.viper
def reset_before(a: int) -> int:
 b = c = 0
 h = a
 d = ptr32(h)[4]
 b = ptr32(h)[0] + ptr32(h)[2]
 i = ptr32(h)[2] + b
 while b < i:
  e = ptr16(d)[0] << 16 >> 16
  f = ptr32(b)[0] + ptr32(ptr32(h)[1] + b)[0]
  a = f
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   c = ptr32(h)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   g = ptr16(c)[0]
   a = g - ((g - ptr16(c)[1]) * (127 & a) >> 7)
   a = (e >> 16) * a + ((e & 65535) * a >> 16) + 64 >> 7
  else:
   c = ptr32(h)[5]
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   g = ptr16(c)[0]
   a = g - ((g - ptr16(c)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (e >> 16) * a + ((e & 65535) * a >> 16)
  ptr16(d)[0] = a if f < 0 else e - a
  d = d + 2
  b = 4 + b
 return 0

@micropython.viper
def reset_after(a: int) -> int:
 b = c = 0
 d = a
 b = ptr32(d)[0] + ptr32(d)[2]
 i = ptr32(d)[2] + b
 while b < i:
  f = ptr32(d)[2] + b + ptr32(d)[1]
  e = ptr32(f)[0]
  g = ptr32(b)[0] + ptr32(ptr32(d)[1] + b)[0]
  a = g
  if a < 0:
   a = 0 - a
  a = int(uint(a) >> 1)
  if 11357 < a:
   c = ptr32(d)[6]
   a = a - 11357
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = (e >> 16) * a + ((e & 65535) * a >> 16) + 64 >> 7
  else:
   c = ptr32(d)[5]
   if 24575 < a:
    a = 24575
   c = (a >> 7 << 1) + c
   h = ptr16(c)[0]
   a = h - ((h - ptr16(c)[1]) * (127 & a) >> 7)
   a = a - (a >> 15)
   a = (e >> 16) * a + ((e & 65535) * a >> 16)
  ptr32(f)[0] = a if g < 0 else e - a
  b = 4 + b
 return 0
