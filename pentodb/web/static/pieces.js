// Moves as placements, {piece, shape, x, y}. Square (0, 0) is the top left one, as in SVG.
// This reads moves only as the server writes them. What people type is read by the server.

import "./failures.js";
import { loadSetup } from "./api.js";
import { Task } from "./tasks.js";

export const setup = await new Promise((resolve) => {
  new Task().run(async (signal) => resolve(await loadSetup(signal)));
});
export const { width, height, pieces, hands } = setup;

const byName = new Map(pieces.map((piece) => [piece.letter, piece]));

export const pieceOf = (move) => byName.get(move.slice(0, move.lastIndexOf(":")));
export const movesOf = (position) => (position === "start" ? [] : position.split(" "));
export const positionOf = (moves) => moves.join(" ") || "start";
export const fileName = (x) => String.fromCharCode(97 + x);

export const squaresOf = ({ shape, x, y }) => shape.squares.map(([dx, dy]) => [x + dx, y + dy]);
export const middleOf = ({ shape, x, y }) => [x + shape.middle[0], y + shape.middle[1]];
export const sameSquare = (a, b) => a[0] === b[0] && a[1] === b[1];
export const among = (square, squares) => squares.some((other) => sameSquare(square, other));

const squaresNamed = (cells) =>
  [...cells.matchAll(/([a-z])(\d+)/g)].map(([, file, rank]) => [file.charCodeAt(0) - 97, height - rank]);

export const holes = squaresNamed(setup.holes.join(""));
export const isInHandAt = (ply, piece) => !hands || hands[ply % 2].includes(piece.letter);

export function placementOf(move) {
  const squares = squaresNamed(move.slice(move.lastIndexOf(":")));
  const x = Math.min(...squares.map((square) => square[0]));
  const y = Math.min(...squares.map((square) => square[1]));
  const piece = pieceOf(move);
  const shape = piece.shapes.find((shape) => squaresOf({ shape, x, y }).every((own) => among(own, squares)));
  return { piece, shape, x, y };
}

export function moveOf(placement) {
  const squares = squaresOf(placement).sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  const names = squares.map(([x, y]) => `${fileName(x)}${height - y}`);
  return `${placement.piece.letter}:${names.join("")}`;
}
