// Moves as placements, {piece, shape, x, y}. Square (0, 0) is the top left one, as in SVG.

import { loadSetup } from "./api.js";

export const setup = await loadSetup();
export const { width, height, pieces } = setup;

export const pieceOf = (move) => pieces.find((piece) => piece.letter === move[0]);
export const movesOf = (position) => (position === "start" ? [] : position.split(" "));
export const positionOf = (moves) => moves.join(" ") || "start";
export const fileName = (x) => String.fromCharCode(97 + x);

export const squaresOf = ({ shape, x, y }) => shape.squares.map(([dx, dy]) => [x + dx, y + dy]);

export function placementOf(move) {
  const squares = [...move.matchAll(/([a-z])(\d+)/g)].map(([, file, rank]) => [
    file.charCodeAt(0) - 97,
    height - rank,
  ]);
  const x = Math.min(...squares.map((square) => square[0]));
  const y = Math.min(...squares.map((square) => square[1]));
  const piece = pieceOf(move);
  const shape = piece.shapes.find((shape) =>
    shape.squares.every(([dx, dy]) => squares.some(([a, b]) => a === x + dx && b === y + dy)),
  );
  return { piece, shape, x, y };
}

export function moveOf(placement) {
  const squares = squaresOf(placement).sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  const names = squares.map(([x, y]) => `${fileName(x)}${height - y}`);
  return `${placement.piece.letter}:${names.join("")}`;
}
