"""The one reader of a game, however it was typed, pasted or drawn.

It makes one pass: `pasted` takes off the wrapping, `drawings.positions` takes out a drawn board,
`typed` cuts the rest into moves, and this file checks each of them against the rules.
"""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from pentodb.errors import InputError
from pentodb.game.bits import piece_bit
from pentodb.game.board import CELL, cell_point
from pentodb.game.move import Move
from pentodb.game.pieces import Piece, Point, find_piece, identify, is_connected
from pentodb.notation.named import NamedGame
from pentodb.notation.pasted import BEST_PLAY, unwrap
from pentodb.notation.typed import START, Written, typed_moves
from pentodb.text_input import quoted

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
    holes = rules.holes
    game, in_order = _written_game(text, rules.width, rules.height, rules.pieces, holes, len(moves))
    if rules.hands and not in_order and game and game[0].drawn:
        game = _in_turns(game, rules.hands[len(moves) % 2])
    for written in game:
        try:
            piece, points = _place(rules.width, rules.height, rules.pieces, written)
            if covered := [cell for cell in holes if cell_point(cell) in points]:
                raise InputError(f"it covers the hole {covered[0]}")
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
    game, _ = _written_game(text, width, height, pieces)
    for written in game:
        try:
            placements.append(_place(width, height, pieces, written))
        except InputError as error:
            raise _blame(len(placements) + 1, written, error) from None
    return placements


def _written_game(
    text: str,
    width: int,
    height: int,
    pieces: Sequence[Piece],
    holes: Collection[str] = (),
    played: int = 0,
) -> tuple[list[Written], bool]:
    """The moves that follow `played` others, and whether the text gives their order."""
    from pentodb.drawings.positions import BoardReader  # here, so that a lookup does not load it

    if len(text) > MAX_TEXT:
        raise InputError(f"the position has {len(text)} characters; the limit is {MAX_TEXT}")
    board = BoardReader(width, height, pieces, holes)
    opening, game, in_order = unwrap(text)
    drawn, typed = board.read([board.without_comment(line) for line in game.split("\n")])
    if opening:
        moves = typed_moves(opening, pieces, played)
        moves += typed_moves(f"{START} {typed}", pieces, played + len(moves))
    elif typed.strip():
        moves = typed_moves(typed, pieces, played)
    elif drawn is None and text.removeprefix(BEST_PLAY).strip():
        raise InputError(f"{quoted(text)} holds no move; the empty board is {START!r}")
    else:
        moves = [Written(name, cells, drawn=True) for name, cells in (drawn or {}).items()]
        return moves, len(moves) < 2
    shown = None if drawn is None else sorted(map(sorted, drawn.values()))
    if shown not in (None, sorted(sorted(move.cells) for move in moves)):
        raise InputError("the drawn board does not show the moves beside it; give one or the other")
    return moves, in_order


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
    return InputError(f"{move} ({written}): {error}")


def _place(width: int, height: int, pieces: Sequence[Piece], written: Written) -> Placement:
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
