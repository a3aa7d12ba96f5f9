"""Records as bytes: format 1, which docs/format.md describes.

key    0x80 + ply (1) | xxh32 of the state (4) | state (10)
value  origin and move (2) | nodes (0 or more) | checksum (4)
"""

from xxhash import xxh32_digest

from pentodb.errors import CorruptionError
from pentodb.game.bits import PIECE_SHIFT
from pentodb.game.rules import Rules
from pentodb.game.value import LOSS, WIN
from pentodb.store.record import Origin, Record

FORMAT = 1

STATE_BYTES = 10
KEY_BYTES = 5 + STATE_BYTES
FIRST_PLY_BYTE = 0x80
_PLY_PREFIXES = [bytes([FIRST_PLY_BYTE + ply]) for ply in range(17)]
_MOVE_BITS = 12
_ORIGINS = tuple(Origin)


def ply_prefix(ply: int) -> bytes:
    return _PLY_PREFIXES[ply]


def key_of(state: int) -> bytes:
    """The state itself ends the key, so that two states with one hash never meet."""
    exact = state.to_bytes(STATE_BYTES)
    return _PLY_PREFIXES[(state >> PIECE_SHIFT).bit_count()] + xxh32_digest(exact) + exact


class Codec:
    """Encodes values for one board. The board seeds the checksum, so no other board reads them."""

    def __init__(self, rules: Rules) -> None:
        self._seed = rules.width << 8 | rules.height
        self._moves = (None, *rules.placements)
        self._index = rules.placement_index

    def seal(self, key: bytes, body: bytes) -> bytes:
        return body + xxh32_digest(key + body, self._seed)

    def is_intact(self, key: bytes, value: bytes) -> bool:
        return xxh32_digest(key + value[:-4], self._seed) == value[-4:]

    def unseal(self, key: bytes, value: bytes) -> bytes:
        body = value[:-4]
        if xxh32_digest(key + body, self._seed) != value[-4:]:
            raise CorruptionError("its checksum does not match")
        return body

    def pack(self, record: Record) -> bytes:
        """The origin and the move, in two bytes."""
        number = self._index[record.move] + 1 if record.move else 0
        return (record.origin << _MOVE_BITS | number).to_bytes(2)

    def unpack(self, state: int, body: bytes) -> Record:
        try:
            move, origin = self._moves[(body[0] & 15) << 8 | body[1]], _ORIGINS[body[0] >> 4]
        except IndexError:
            raise CorruptionError("its move or origin does not exist") from None
        return Record(state, WIN if move else LOSS, move, origin, int.from_bytes(body[2:]))

    def encode(self, key: bytes, record: Record) -> bytes:
        nodes = int(record.nodes)
        return self.seal(key, self.pack(record) + nodes.to_bytes((nodes.bit_length() + 7) // 8))

    def decode(self, key: bytes, value: bytes) -> Record:
        return self.unpack(int.from_bytes(key[-STATE_BYTES:]), self.unseal(key, value))
