"""LEB128: numbers in as many bytes as they need, seven bits in each."""

from __future__ import annotations

_LONGEST = 20


def leb128(number: int, *, signed: bool = False, size: int = 1) -> bytes:
    """Encode a number as LEB128, padded to at least `size` bytes."""
    data = bytearray()
    while len(data) < size - 1 or not (-64 <= number < 64 if signed else number < 128):
        data.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*data, number & 0x7F])


def read_leb128(data: bytes | bytearray, at: int, *, signed: bool = False) -> tuple[int, int]:
    """Decode a number, and return it with the offset after it. Raises IndexError if cut off."""
    number = 0
    for count in range(_LONGEST):
        byte = data[at + count]
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            is_negative = signed and byte & 0x40
            return number - (1 << 7 * (count + 1) if is_negative else 0), at + count + 1
    raise IndexError("a LEB128 number is too long")
