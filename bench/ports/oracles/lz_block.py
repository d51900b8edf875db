"""The oracle of a decoder for LZ4 blocks."""


def _byte(data: bytes, at: int) -> int:
    if at >= len(data):
        raise ValueError("the block is cut short")
    return data[at]


def _length(data: bytes, at: int, nibble: int) -> tuple[int, int]:
    """Returns a length, which goes on in further bytes if its nibble is full, and where it ends."""
    length = nibble
    more = nibble == 15
    while more:
        extra = _byte(data, at)
        length += extra
        at += 1
        more = extra == 255
    return length, at


def decompress(data: bytes, limit: int) -> bytes:
    """Expands a block to at most `limit` bytes."""
    if not 0 <= limit <= 65535:
        raise ValueError("bad limit")
    out = bytearray()
    at = 0
    while True:
        token = _byte(data, at)
        count, at = _length(data, at + 1, token >> 4)
        if at + count > len(data):
            raise ValueError("the block is cut short")
        if len(out) + count > limit:
            raise ValueError("the output is too long")
        out += data[at : at + count]
        at += count
        if at == len(data):
            return bytes(out)
        offset = _byte(data, at) + 256 * _byte(data, at + 1)
        if not 0 < offset <= len(out):
            raise ValueError("bad offset")
        count, at = _length(data, at + 2, token & 15)
        if len(out) + count + 4 > limit:
            raise ValueError("the output is too long")
        for _ in range(count + 4):
            out.append(out[-offset])
