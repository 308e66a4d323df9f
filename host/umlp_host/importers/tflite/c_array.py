"""The TFLite bytes in C source, as `xxd -i` writes them for TFLite Micro."""

import re

from ...errors import UmlpError
from .file import is_tflite

# Strings are matched too, since one may hold a brace or the start of a comment.
_NOT_CODE = re.compile(rb'//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\\(?=\r?\n)', re.DOTALL)
_INTEGER = re.compile(
    rb"(?:\([\w\s]+\))?\s*(-?(?:0x[\da-f]+|0b[01]+|(?P<octal>0[0-7]*)|[1-9]\d*))[ul]*",
    re.IGNORECASE,
)
_HEADER_BYTES = 8


def model_in(source: bytes) -> bytes:
    # Only ASCII matters, and without its zeros the UTF-16 of PowerShell's `>` is that too.
    code = _NOT_CODE.sub(b" ", source.replace(b"\0", b""))
    arrays = [part for part in re.finditer(rb"\{([^{}]*)(\}?)", code) if _is_model(part[1])]
    if not arrays:
        raise UmlpError(
            "no C array here holds a TFLite model: "
            "give the file that has its bytes, as in  model[] = {0x1c, 0x00, ...}"
        )
    if len(arrays) > 1:
        raise UmlpError(f"{len(arrays)} arrays hold TFLite models: put one in a file of its own")
    body, closing = arrays[0].groups()
    if not closing:
        raise UmlpError("the model's array has no closing brace: the file is cut short")
    return bytes(map(_byte, body.rstrip().removesuffix(b",").split(b",")))


def _is_model(body: bytes) -> bool:
    try:
        return is_tflite(bytes(map(_byte, body.split(b",", _HEADER_BYTES)[:_HEADER_BYTES])))
    except UmlpError:  # an array of something else, or a function
        return False


def _byte(item: bytes) -> int:
    if match := _INTEGER.fullmatch(item.strip()):
        value = int(match[1], 8 if match["octal"] else 0)
        if -128 <= value <= 255:  # a char may be signed
            return value & 0xFF
    shown = " ".join(item.decode("ascii", "replace").split())[:40]
    raise UmlpError(f"the model's array holds {shown!r}, which is not a byte")
