"""`Codec`, for arrays of records."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.rules import Numbers
from pentodb.game.game import RULES_KEPT
from pentodb.native.arguments import ByteMatrix
from pentodb.native.library import Library, load
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.store.lmdb.encoding import Codec

Keys = NDArray[np.bytes_]
"""Keys all have one length, so NumPy compares and sorts them as LMDB does."""

_LONGEST_VALUE = 18


def as_bytes(keys: Keys) -> list[bytes]:
    return keys.view(f"V{keys.itemsize}").tolist()  # as text, they would lose trailing zeros


def _octets(keys: Keys) -> ByteMatrix:
    return keys.view(np.uint8).reshape(len(keys), keys.itemsize)


def key_order(keys: Keys) -> Numbers:
    """A stable order. It first sorts the keys by their first bytes as numbers, which is faster."""
    bits = len(keys).bit_length()
    heads = np.ascontiguousarray(_octets(keys)[:, :8]).view(">u8")[:, 0].astype(np.uint64)
    numbered = heads >> np.uint64(bits) << np.uint64(bits) | np.arange(len(keys), dtype=np.uint64)
    order = (np.sort(numbered) & np.uint64((1 << bits) - 1)).astype(np.int64)
    return order[np.argsort(keys[order], kind="stable")]


def firsts(keys: NDArray) -> NDArray[np.bool_]:
    """Marks the first of each run of equal keys."""
    return np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]


class ArrayCodec:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._codec, self._words = rules, Codec(rules), rules.words
        self._kind: Any = f"S{self._codec.key_bytes}"

    @property
    def _code(self) -> Library:
        return load(
            "pentodb.store.lmdb.compiled_codec",
            words=self._words,
            state_bytes=self._codec.state_bytes,
        )

    def keys(self, states: Numbers) -> Keys:
        keys = np.empty(len(states), self._kind)
        self._code.write_keys(np.ascontiguousarray(states), _octets(keys))
        return keys

    def join_keys(self, keys: Sequence[bytes]) -> Keys:
        """Puts keys in one array. One of another length is cut or padded, and does not decode."""
        return np.fromiter(keys, self._kind, len(keys))

    def encode(self, keys: Keys, records: Records) -> list[bytes]:
        values, ends = np.empty(len(keys) * _LONGEST_VALUE, np.uint8), np.empty(len(keys), np.int64)
        self._code.encode(records.matrix, _octets(keys), self._codec.seed, values, ends)
        data, bounds = values.tobytes(), [0, *ends.tolist()]
        return [data[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]

    def decode(
        self, keys: Keys, values: Sequence[bytes], states: Numbers | None = None
    ) -> tuple[Records, Numbers]:
        """The records, and the rows of those that are damaged. An empty value is no record.

        A row without a record is OPEN, and has its state only if `states` are given.
        """
        if states is None:
            states = np.zeros((len(keys), self._words), np.int64)
        records, moves = Records.of(self._rules, states), len(self._rules.placements)
        sizes = np.fromiter(map(len, values), np.int64, len(values))
        data, sound = np.frombuffer(b"".join(values), np.uint8), np.zeros(len(keys), np.uint8)
        seed = self._codec.seed
        self._code.decode(_octets(keys), data, sizes, seed, moves, records.matrix, sound)
        return records, np.flatnonzero((sizes > 0) > sound)


array_codec = lru_cache(RULES_KEPT)(ArrayCodec)
