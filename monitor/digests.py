"""Short, stable stand-ins for texts."""

import zlib


def digest(text: str) -> int:
    return zlib.crc32(text.encode())
