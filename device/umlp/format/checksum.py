"""CRC-32, as zlib computes it."""

try:
    from binascii import crc32 as crc32
except ImportError:  # ESP8266 and SAMD21 firmware leaves it out

    def crc32(data: "bytes | bytearray | memoryview", crc: int = 0) -> int:  # type: ignore[misc]
        # Two halves, since a 32-bit number is a heap object on a board.
        high, low = (crc >> 16) ^ 0xFFFF, (crc & 0xFFFF) ^ 0xFFFF
        for byte in data:
            low ^= byte
            for _ in range(8):
                carry = low & 1
                low = low >> 1 | (high & 1) << 15
                high >>= 1
                if carry:
                    high ^= 0xEDB8
                    low ^= 0x8320
        return (high ^ 0xFFFF) << 16 | (low ^ 0xFFFF)
