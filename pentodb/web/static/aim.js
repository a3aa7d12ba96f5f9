// The move shown on the board. It is the only one that a key, a click or Place can play.

import { enginesTurn, game, onChange, play, played } from "./game.js";
import { known, movesWith } from "./known.js";
import {
  among, height, holes, isInHandAt, middleOf, moveOf, pieceOf, pieces, placementOf, squaresOf, width,
} from "./pieces.js";
import { awaitingGame } from "./reading.js";
import { redraw } from "./redraw.js";

let hand = null; // {piece, shape, settled}, where `settled` is the square last aimed at on purpose
let cursor = [(width - 1) >> 1, (height - 1) >> 1]; // the square under the piece's middle
let pointedAt = null; // a move of the list, which is shown instead of the hand
let position = "";

const clamp = (value, highest) => Math.max(0, Math.min(value, highest));

export const heldPiece = () => hand?.piece ?? null;
export const settledSquare = () => hand?.settled ?? null;
export const isUsed = (piece) => played().some((move) => pieceOf(move) === piece);
export const isPlayable = (piece) =>
  known.answer ? movesWith(piece).all.length > 0 : isInHandAt(game.ply, piece) && !isUsed(piece);

export function shown() {
  if (pointedAt) return placementOf(pointedAt);
  if (!hand) return null;
  const { piece, shape } = hand;
  const x = clamp(cursor[0] - shape.middle[0], width - shape.size[0]);
  return { piece, shape, x, y: clamp(cursor[1] - shape.middle[1], height - shape.size[1]) };
}

// Used until the server has listed the legal moves, so that play goes on while it is slow or away.
function seemsToFit(placement) {
  const covered = [...holes, ...played().flatMap((move) => squaresOf(placementOf(move)))];
  const isFree = ([x, y]) => x < width && y < height && !among([x, y], covered);
  return squaresOf(placement).every(isFree);
}

// Null unless what is shown is legal.
export function shownMove() {
  const placement = shown();
  const move = placement && moveOf(placement);
  return move && (known.answer ? known.moves.has(move) : seemsToFit(placement)) ? move : null;
}

export const canPlay = () => Boolean(shownMove()) && !enginesTurn() && !awaitingGame();

export function playShown() {
  if (canPlay()) play(shownMove());
}

// The squares at which the piece in hand wins as it is now turned. Those under a piece that fits
// are left out, because a tap there places it.
export function winningSquares() {
  if (!hand || pointedAt || !game.showValues) return [];
  const covered = shownMove() ? squaresOf(shown()) : [];
  return movesWith(hand.piece)
    .win.map(({ move }) => placementOf(move))
    .filter(({ shape }) => shape === hand.shape)
    .map(middleOf)
    .filter((square) => !among(square, covered));
}

export function pointAt(move) {
  if (move === pointedAt) return;
  pointedAt = move;
  redraw();
}

function take(taken) {
  [hand, pointedAt] = [taken, null];
  redraw();
}

export const putBack = () => take(null);

// Picks a piece up, or puts it back if it is the one in hand.
export function choose(piece) {
  if (piece === hand?.piece) putBack();
  else if (isPlayable(piece)) take({ piece, shape: piece.shapes[0], settled: null });
}

// Picks up the next piece that can be played (1), or the one before (-1).
export function chooseNext(direction) {
  const playable = pieces.filter(isPlayable);
  if (direction < 0) playable.reverse();
  const next = playable[(playable.indexOf(hand?.piece) + 1) % playable.length];
  if (next && next !== hand?.piece) choose(next);
}

export function hold(move) {
  const placement = placementOf(move);
  cursor = middleOf(placement);
  take({ piece: placement.piece, shape: placement.shape, settled: cursor });
}

export function passOver(square) {
  cursor = square;
  if (hand) take(hand);
}

export function settle() {
  if (hand) hand.settled = cursor;
}

export function aimAt(square) {
  passOver(square);
  settle();
}

// `how` is "turned" or "flipped".
export function reshape(how) {
  if (!hand) return;
  if (pointedAt) hold(pointedAt);
  take({ ...hand, shape: hand.piece.shapes[hand.shape[how]] });
}

export function nudge(dx, dy) {
  if (pointedAt) hold(pointedAt);
  const [x, y] = middleOf(shown());
  aimAt([x + dx, y + dy]);
}

onChange(() => {
  if (position !== String(played())) putBack();
  position = String(played());
});
