"""Makes the child of a wide node: the moves that stay legal, numbered afresh from 0."""

from typing import Any

from pentodb.kernel.layout import (
    BIT_LISTS,
    CELLS,
    CHOSEN,
    EVENS,
    GATHERED,
    HORIZON,
    IDS,
    MOVES,
    OPEN,
    PICKED,
    PLY,
    ROWS,
    WANTED,
)
from pentodb.kernel.variant import DOMINATED, HANDS
from pentodb.native.bitsets import gather_bits, shift_down
from pentodb.native.functions import compiled, inlined
from pentodb.native.intrinsics import popcount
from pentodb.native.memory import octets, shorts, words
from pentodb.native.vectors import load, store


@compiled
def columns_of(node: int) -> int:
    return words(node)[MOVES] + 63 >> 6


@compiled
def column(node: int, number: int) -> int:
    """The address of one word of all the node's rows."""
    return node + ROWS + 512 * columns_of(node) * number


@compiled
def first_moves(count: int) -> int:
    """The set of the moves below `count` in one word; `count` may lie outside it."""
    return shift_down(-1, 64 - min(count, 64)) if count > 0 else 0


@compiled
def choose_child(node: int, move: int) -> None:
    """Makes the moves that stay legal after `move` the CHOSEN ones."""
    for number in range(columns_of(node)):
        words(node + CHOSEN)[number] = words(column(node, number))[move]


@compiled
def list_chosen(work: int, node: int) -> int:
    """Lists the CHOSEN moves in PICKED, and counts them. Whole bytes spare it any branches."""
    count = 0
    for number in range(columns_of(node)):
        for byte in range(8):
            bits = octets(node + CHOSEN + 8 * number)[byte]
            moves = load(shorts(work + BIT_LISTS + 16 * bits), 8) + (64 * number + 8 * byte)
            store(shorts(node + PICKED + 2 * count), moves)
            count += popcount(bits)
    return count


@compiled
def cut_rows(node: int, count: int, into: int, stride: int) -> None:
    """Writes the matrix of the `count` PICKED moves, in columns `stride` bytes apart."""
    picked = shorts(node + PICKED)
    done = 0
    for number in range(columns_of(node)):
        chosen = words(node + CHOSEN)[number]
        if not chosen:
            continue
        source, target = words(column(node, number)), into + stride * (done >> 6)
        shift = done & 63
        done += popcount(chosen)
        gathered = node + GATHERED if shift else target
        for i in range(count + 7 & -8):  # a multiple of 8 suits the unrolled loop
            words(gathered)[i] = gather_bits(source[picked[i]], chosen)
        if shift:
            spills = shift + popcount(chosen) > 64
            for at in range(0, 8 * count, 8 * 32):
                kept = load(words(gathered + at), 32)
                store(words(target + at), load(words(target + at), 32) | kept << shift)
                if spills:
                    store(words(target + stride + at), kept >> 64 - shift)


@compiled
def make_wide(node: int, count: int, child: int, left: int) -> None:
    """Makes the PICKED moves a wide node, with all of them open and wanted."""
    words(child)[MOVES] = count
    words(child)[PLY] = words(node)[PLY] + 1
    cut_rows(node, count, child + ROWS, 512 * columns_of(child))
    for i in range(count):
        move = shorts(node + PICKED)[i]
        shorts(child + IDS)[i] = shorts(node + IDS)[move]
        words(child + CELLS)[i] = words(node + CELLS)[move]
    if HANDS:
        cut_evens(node, child + EVENS)
    open_all(child, left - 1)


@compiled
def cut_evens(node: int, into: int) -> None:
    """Writes the child's EVENS. It may write one word past them."""
    words(into)[0] = 0
    done = 0
    for number in range(columns_of(node)):
        chosen = words(node + CHOSEN)[number]
        kept = gather_bits(words(node + EVENS)[number], chosen)
        words(into)[done >> 6] |= kept << (done & 63)
        words(into)[(done >> 6) + 1] = shift_down(shift_down(kept, 1), 63 - (done & 63))
        done += popcount(chosen)


@inlined
def movers(evens: int, left: int) -> int:
    """The moves of the player who moves with `left` to go, in one word."""
    return (~evens if left & 1 else evens) if HANDS else -1


@compiled
def open_all(node: int, left: int) -> None:
    for number in range(columns_of(node)):
        every = first_moves(words(node)[MOVES] - 64 * number)
        words(node + OPEN)[number] = every & movers(words(node + EVENS)[number], left)
        words(node + WANTED)[number] = -1


@inlined
def moves_left(work: int, node: int) -> int:
    return words(work)[HORIZON] - words(node)[PLY]


@inlined
def differences(rows: Any, row: int, mine: int) -> Any:
    """The bits in which each of `rows` differs from `row`.

    If moves can be DOMINATED, only a difference that helps me counts: a further move of `mine`,
    or one fewer of the other player's.
    """
    return (rows ^ row) & (rows ^ ~mine) if DOMINATED else rows ^ row
