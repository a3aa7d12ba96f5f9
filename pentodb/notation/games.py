"""The one reader of a game, however it was typed, pasted or drawn."""

from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from pentodb.errors import InputError
from pentodb.game.bits import piece_bit
from pentodb.game.board import CELL, cell_name, cell_point
from pentodb.game.pieces import Piece, Point, find_piece, identify, is_connected
from pentodb.notation.move import Move
from pentodb.notation.named import NamedGame
from pentodb.notation.pasted import game_lines, without_colors
from pentodb.notation.typed import START, Written, typed_moves

MAX_TEXT = 10_000

Placement = tuple[Piece, list[Point]]


def _as_printed(rules: NamedGame, word: str) -> Move | None:
    """Reads a move that is spelt just as pentodb prints it, in a tenth of the usual time."""
    name, _, cells = word.partition(":")
    points = list(map(cell_point, CELL.findall(cells)))
    if all(0 <= file < rules.width and 0 <= rank < rules.height for file, rank in points):
        for number, piece in enumerate(rules.pieces):
            if piece.name == name:
                state = piece_bit(number) | rules.cells_at(set(points))
                if state in rules.placement_index and (move := rules.move_of(state)) == word:
                    return move
    return None


def read_moves(
    rules: NamedGame, text: str, state: int, played: tuple[Move, ...]
) -> tuple[int, tuple[Move, ...], bool]:
    """The state and the moves after `played` and then `text`, and whether it gave their order.

    InputError unless all are legal.
    """
    if len(text) <= MAX_TEXT:
        moves, after, hands = [*played], state, rules.first_hand
        for word in () if text == START else text.split():
            move = rules.moves_by_name.get(word) or _as_printed(rules, word)
            if move is None or move.state & after:
                break
            if hands and not move.state & rules.hand_at(len(moves)):
                break
            moves.append(move)
            after |= move.state
        else:
            return after, tuple(moves), True  # all were as pentodb prints them

    moves = [*played]
    game, in_order = _written_game(rules.width, rules.height, rules.pieces, text, rules.holes)
    if rules.hands and not in_order:
        game = _in_turns(list(game), rules.hands[len(moves) % 2])
    for written in game:
        try:
            piece, points = _place(rules.width, rules.height, rules.pieces, written)
            if holes := [cell for cell in map(cell_name, points) if cell in rules.holes]:
                raise InputError(f"it covers the hole {holes[0]}")
            move = rules.move_of(piece_bit(rules.pieces.index(piece)) | rules.cells_at(points))
            _check_hand(rules, move, len(moves))
            _check_against(move, moves)
        except InputError as error:
            raise _blame(len(moves) + 1, written, error) from None
        moves.append(move)
        state |= move.state
    return state, tuple(moves), in_order


def read_placements(width: int, height: int, pieces: Sequence[Piece], text: str) -> list[Placement]:
    """Each move's piece and (file, rank) points, on a board of any size. They may clash."""
    placements: list[Placement] = []
    game, _ = _written_game(width, height, pieces, text)
    for written in game:
        try:
            placements.append(_place(width, height, pieces, written))
        except InputError as error:
            raise _blame(len(placements) + 1, written, error) from None
    return placements


def _written_game(
    width: int, height: int, pieces: Sequence[Piece], text: str, holes: Collection[str] = ()
) -> tuple[Iterable[Written], bool]:
    if len(text) > MAX_TEXT:
        raise InputError(f"the position has {len(text)} characters; the limit is {MAX_TEXT}")
    if "#" in text:
        from pentodb.drawings.positions import with_holes_kept

        rows = without_colors(text).splitlines()
        text = "\n".join(with_holes_kept(row, width, pieces, bool(holes)) for row in rows)
    lines = game_lines(text)
    if len(lines) > 1 or height == 1 or not CELL.search(text):
        from pentodb.drawings.positions import read_position

        if drawn := read_position(lines, width, height, pieces, holes):
            return _drawn_game(*drawn, pieces)
    return typed_moves("\n".join(lines), pieces), True


def _drawn_game(
    drawn: list[tuple[str, list[str]]], beside: str, pieces: Sequence[Piece]
) -> tuple[list[Written], bool]:
    """A board does not show the order of its moves. Moves beside it do, and must agree with it."""
    if not beside.strip():
        return [Written(name, cells, drawn=True) for name, cells in drawn], len(drawn) < 2
    typed = list(typed_moves(beside, pieces))
    if any(move.unread for move in typed):
        raise InputError(f"cannot read {typed[-1].unread[:40]!r} beside the drawn board")
    if sorted(sorted(move.cells) for move in typed) != sorted(sorted(cells) for _, cells in drawn):
        raise InputError("the drawn board does not show the moves beside it; give one or the other")
    return typed, True


def _in_turns(drawn: list[Written], hand: Collection[str]) -> list[Written]:
    """Drawn pieces in an order that the hands allow. `hand` moves first; the last stays last."""
    own, other = (
        [move for move in drawn if (move.name in hand) == is_own] for is_own in (True, False)
    )
    if len(own) - len(other) not in (0, 1):
        raise InputError(
            f"the drawn board has {len(own)} pieces of the player who starts and {len(other)} of "
            "the other, but they move in turn"
        )
    return [move for pair in zip_longest(own, other) for move in pair if move]


def _blame(number: int, written: Written, error: InputError) -> InputError:
    move = "the drawn piece" if written.drawn else f"move {number}"
    return InputError(f"{move}: {error}" if written.unread else f"{move} ({written}): {error}")


def _place(width: int, height: int, pieces: Sequence[Piece], written: Written) -> Placement:
    if written.unread:
        raise InputError(f"cannot read {written.unread[:40]!r}; a move looks like N:d4e4f4c5d5")
    named = find_piece(written.name, pieces) if written.name else None
    candidates = [named] if named else pieces
    if not any(len(piece.shape) == len(written.cells) for piece in candidates):
        allowed = " or ".join(map(str, sorted({len(piece.shape) for piece in candidates})))
        raise InputError(f"a move covers {allowed} cells, not {len(written.cells)}")
    points: list[Point] = []
    for cell in written.cells:
        file, rank = cell_point(cell)
        if not (file < width and 0 <= rank < height):
            raise InputError(f"{cell} is off the {width}x{height} board")
        if (file, rank) in points:
            raise InputError(f"{cell} is named twice")
        points.append((file, rank))
    piece = identify(points, pieces)
    if piece is None:
        if is_connected(points):
            raise InputError("these cells form none of the pieces in play")
        kind = "pentomino" if len(points) == 5 else "piece"
        raise InputError(f"these cells are not joined edge to edge, so they are no {kind}")
    if named and named is not piece:
        alias = "" if named.name == written.name else f" (Conway's {named.name})"
        raise InputError(f"these cells form the {piece.name} piece, not {written.name}{alias}")
    return piece, points


def _check_hand(rules: NamedGame, move: Move, ply: int) -> None:
    if not move.state & rules.hand_at(ply):
        owner = "first" if ply % 2 else "second"
        raise InputError(f"the {move.piece} piece is in the {owner} player's hand")


def _check_against(move: Move, earlier: list[Move]) -> None:
    for number, other in enumerate(earlier, 1):
        if other.piece == move.piece:
            raise InputError(f"the {move.piece} piece was used by move {number}")
        if other.state & move.state:
            names = ", ".join(cell for cell in move.cells if cell in other.cells)
            raise InputError(f"it overlaps move {number} on {names}")
