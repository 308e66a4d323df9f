# Generated. The modules here are for words of this many bytes.
import micropython

GENERATED_FOR = 4


@micropython.viper
def address(buffer: ptr8) -> uint:
    return uint(buffer)
