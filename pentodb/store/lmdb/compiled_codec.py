"""The compiled side of `ArrayCodec`."""

from typing import Any

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.words import WORDS, ply_of
from pentodb.native.arguments import ByteMatrix, Bytes, Column, Matrix
from pentodb.native.functions import CONSTANTS, compiled, entry, inlined
from pentodb.native.memory import address_of, octets, row_of, scratch
from pentodb.records.arrays import FIELDS, LEAST, LOST, MOST, MOVE, NODES, ORIGIN, VALUE, WON
from pentodb.records.record import STORED_ORIGINS, UNBOUNDED
from pentodb.store.lmdb.encoding import CHECKSUM_BYTES, FIRST_PLY_BYTE, LONG, MOVE_BITS

_STATE_BYTES = CONSTANTS["state_bytes"]
_KEY_BYTES = 5 + _STATE_BYTES
_WIDTH = WORDS + FIELDS
_LONGEST_BODY = 6 + 8
_ENTRY_WORDS = (_KEY_BYTES + _LONGEST_BODY + CHECKSUM_BYTES + 7) // 8
_ORIGINS = len(STORED_ORIGINS)
# From the XXH32 specification, by Yann Collet.
_P1, _P2, _P3, _P4, _P5 = 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1
_LOW = 0xFFFFFFFF


@inlined
def _rotated(value: int, places: int) -> int:
    value &= _LOW
    return (value << places | value >> 32 - places) & _LOW


@inlined
def _times(value: int, prime: int) -> Any:
    return np.int64(np.uint64(value) * np.uint64(prime) & np.uint64(_LOW))


@inlined
def _lane(data: Any, at: int) -> int:
    return np.int64(data[at]) | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24


@inlined
def _round(sum_: int, data: Any, at: int) -> int:
    return _times(_rotated(sum_ + _times(_lane(data, at), _P2), 13), _P1)


@inlined
def _xxh32(data: Any, size: int, seed: int) -> int:
    at, sum_ = 0, seed + _P5
    if size >= 16:
        a, b, c, d = seed + _P1 + _P2, seed + _P2, seed, seed - _P1
        while at + 16 <= size:
            a, b = _round(a, data, at), _round(b, data, at + 4)
            c, d = _round(c, data, at + 8), _round(d, data, at + 12)
            at += 16
        sum_ = _rotated(a, 1) + _rotated(b, 7) + _rotated(c, 12) + _rotated(d, 18)
    sum_ += size
    while at + 4 <= size:
        sum_ = _times(_rotated(sum_ + _times(_lane(data, at), _P3), 17), _P4)
        at += 4
    while at < size:
        sum_ = _times(_rotated(sum_ + _times(data[at], _P5), 11), _P1)
        at += 1
    sum_ &= _LOW
    sum_ = _times(sum_ ^ sum_ >> 15, _P2)
    sum_ = _times(sum_ ^ sum_ >> 13, _P3)
    return sum_ ^ sum_ >> 16


@inlined
def _put(data: Any, at: int, size: int, number: int) -> int:
    for byte in range(size):
        data[at + byte] = number >> 8 * (size - 1 - byte) & 255
    return at + size


@inlined
def _get(data: Any, at: int, size: int) -> int:
    number = 0
    for byte in range(size):
        number = number << 8 | data[at + byte]
    return number


@compiled
def _write_key(state: Any, key: Any) -> None:
    exact = octets(address_of(key) + 5)
    for byte in range(_STATE_BYTES):
        exact[_STATE_BYTES - 1 - byte] = state[byte >> 3] >> 8 * (byte & 7) & 255
    key[0] = FIRST_PLY_BYTE + ply_of(state)
    _put(key, 1, 4, _xxh32(exact, _STATE_BYTES, 0))


@entry
def write_keys(rows: Matrix, keys: ByteMatrix) -> int:
    for row in range(len(rows)):
        _write_key(row_of(rows, row), row_of(keys, row))
    return 0


@entry
def encode(records: Matrix, keys: ByteMatrix, seed: int, values: Bytes, ends: Column) -> int:
    data, end = octets(address_of(scratch(_ENTRY_WORDS))), 0
    for row in range(len(records)):
        record = row_of(records, row)
        value, number = record[_WIDTH + VALUE], record[_WIDTH + MOVE] - NO_MOVE
        origin, least, most = record[_WIDTH + ORIGIN], record[_WIDTH + LEAST], record[_WIDTH + MOST]
        for byte in range(_KEY_BYTES):
            data[byte] = row_of(keys, row)[byte]
        plain = value == (WON if number else LOST) and not least and most == UNBOUNDED
        if plain and number < 1 << MOVE_BITS:
            size = _put(data, _KEY_BYTES, 2, origin << MOVE_BITS | number)
        else:
            first = LONG | origin << 4 | value - LOST
            size = _put(data, _KEY_BYTES, 6, first << 40 | number << 16 | least << 8 | most)
        nodes, length = record[_WIDTH + NODES], 0
        while length < 8 and nodes >> 8 * length:
            length += 1
        size = _put(data, size, length, nodes)
        size = _put(data, size, CHECKSUM_BYTES, _xxh32(data, size, seed))
        for byte in range(_KEY_BYTES, size):
            row_of(values, end)[0] = data[byte]
            end += 1
        ends[row] = end
    return end


@entry
def decode(
    keys: ByteMatrix,
    values: Bytes,
    sizes: Column,
    seed: int,
    moves: int,
    records: Matrix,
    sound: Bytes,
) -> int:
    """Fills in the rows whose values are sound, and marks them."""
    data, start = octets(address_of(scratch(_ENTRY_WORDS))), 0
    own_key = octets(address_of(scratch(_ENTRY_WORDS)))
    for row in range(len(records)):
        size, key, stored = sizes[row] - CHECKSUM_BYTES, row_of(keys, row), row_of(values, start)
        start += sizes[row]
        fields = 6 if size >= 2 and stored[0] & LONG else 2
        if not fields <= size <= fields + 8:
            continue
        for byte in range(_KEY_BYTES):
            data[byte] = key[byte]
        for byte in range(size):
            data[_KEY_BYTES + byte] = stored[byte]
        head, origin = _get(stored, 0, fields), stored[0] >> 4 & 7
        number, least, most = head & (1 << MOVE_BITS) - 1, 0, UNBOUNDED
        value = WON if number else LOST
        if fields == 6:
            value, number = (stored[0] & 15) + LOST, head >> 16 & 0xFFFFFF
            least, most = head >> 8 & 255, head & 255
        intact = _xxh32(data, _KEY_BYTES + size, seed) == _get(stored, size, CHECKSUM_BYTES)
        if not intact or number > moves or origin >= _ORIGINS or value > WON:
            continue
        record = row_of(records, row)
        for word in range(WORDS):
            record[word] = 0
        for byte in range(_STATE_BYTES):
            record[byte >> 3] |= np.int64(key[_KEY_BYTES - 1 - byte]) << 8 * (byte & 7)
        _write_key(record, own_key)
        if _get(own_key, 0, 5) != _get(key, 0, 5):
            continue
        record[_WIDTH + VALUE], record[_WIDTH + MOVE] = value, number + NO_MOVE
        record[_WIDTH + ORIGIN] = origin
        record[_WIDTH + NODES] = _get(stored, fields, size - fields)
        record[_WIDTH + LEAST], record[_WIDTH + MOST] = least, most
        sound[row] = 1
    return 0
