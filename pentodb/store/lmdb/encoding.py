"""Records as bytes, as docs/format.md describes. `ArrayCodec` does the same for arrays.

key    0x80 + ply (1) | xxh32 of the state (4) | state (10 or more)
value  fields (2 or 6) | nodes (0 or more) | checksum (4)

The short fields are the origin and the move. The long ones, of format 2, hold any record.
"""

from xxhash import xxh32_digest, xxh32_intdigest

from pentodb.errors import CorruptionError
from pentodb.game.bits import PIECE_SHIFT, ply_of
from pentodb.game.value import LOSS, WIN, Value
from pentodb.records.record import STORED_ORIGINS, Record
from pentodb.rules import Rules

FORMAT = 3

FIRST_PLY_BYTE = 0x80
LONG = 0x80
MOVE_BITS = 12
CHECKSUM_BYTES = 4
_PLY_PREFIXES = [bytes([FIRST_PLY_BYTE + ply]) for ply in range(66)]
_VALUES = LOSS, Value.DRAW, WIN  # as stored: one more than their codes


def ply_prefix(ply: int) -> bytes:
    return _PLY_PREFIXES[ply]


class Codec:
    """For one set of rules. They seed the checksum, so other rules' records fail it."""

    def __init__(self, rules: Rules) -> None:
        self.seed = rules.width << 8 | rules.height
        if not rules.is_classic:
            self.seed = xxh32_intdigest(rules.description.encode(), self.seed)
        few_pieces = rules.words == 2 and len(rules.pieces) <= 16
        self.state_bytes = PIECE_SHIFT // 8 + 2 if few_pieces else 8 * rules.words
        self.key_bytes = 5 + self.state_bytes
        self._moves = (None, *rules.placements)

    def key_of(self, state: int) -> bytes:
        """The state itself ends the key, so two states with one hash get different keys."""
        exact = state.to_bytes(self.state_bytes)
        return _PLY_PREFIXES[ply_of(state)] + xxh32_digest(exact) + exact

    def seal(self, key: bytes, body: bytes) -> bytes:
        return body + xxh32_digest(key + body, self.seed)

    def is_intact(self, key: bytes, value: bytes) -> bool:
        return xxh32_digest(key + value[:-4], self.seed) == value[-4:]

    def unseal(self, key: bytes, value: bytes) -> bytes:
        if not self.is_intact(key, value):
            raise CorruptionError("its checksum does not match")
        return value[:-4]

    def decode(self, key: bytes, sealed: bytes) -> Record:
        state, body = int.from_bytes(key[5:]), self.unseal(key, sealed)
        try:
            origin = STORED_ORIGINS[body[0] >> 4 & 7]
            if not body[0] & LONG:
                move = self._moves[(body[0] & 15) << 8 | body[1]]
                return Record(state, WIN if move else LOSS, move, origin, int.from_bytes(body[2:]))
            value, move = _VALUES[body[0] & 15], self._moves[int.from_bytes(body[1:4])]
            return Record(state, value, move, origin, int.from_bytes(body[6:]), body[4], body[5])
        except IndexError:
            raise CorruptionError("its move, value or origin does not exist") from None
