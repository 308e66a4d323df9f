"""How a model's records lie in its file, in `struct` formats, and how large a model may be."""

MAGIC = b"UMLP"
VERSION = 2

MAX_OPERATIONS = 255
MAX_LAYERS = 32  # of a dense network that umlp makes
MAX_WIDTH = 16384  # of a dense layer, and of a model's output
MAX_SIDE = 65535  # of a tensor
MAX_ARENA = 0x1000000

PREAMBLE = "<4sHHI"  # magic, version, operations, file size
PREAMBLE_SIZE = 12
HEADER = "<BBHfII"  # a Header
SECTION_COUNT = "<I"  # then as many lengths
TENSOR = "<3HhiiIi"  # a Tensor, then its Place
OPERATION = "<12sIBBH2H"  # kind, record length, activation, sources, size of settings, two sources
OPERATION_SIZE = 24
CHECKSUM_SIZE = 4

INPUT_MAP = "<iIHh"  # base, (gain << 8) | (exponent + 128), span, first
OUTPUT_MAP = "<iii"  # base, gain, exponent
MAP_SIZE = 12
LARGE_MAPS = 1024  # a streamed model leaves maps of more bytes in its file
