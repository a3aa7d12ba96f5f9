// Pieces and small boards in SVG, one unit to a square.

import { svg } from "./dom.js";
import { height, holes, placementOf, width } from "./pieces.js";

export function drawPiece({ piece, shape, x, y }, style = "", label = "") {
  const [across, down] = shape.middle;
  return svg(
    "g",
    { class: `piece ${style}`, transform: `translate(${x} ${y})`, color: piece.color },
    svg("path", { d: shape.outline }),
    label && drawText(across + 0.5, down + 0.5, label),
  );
}

// Scaled down from a normal size, since browsers lay out tiny fonts badly.
export const drawText = (x, y, text, style = "") =>
  svg("text", { class: style, transform: `translate(${x} ${y}) scale(0.025)`, dy: "0.35em" }, text);

const lines = (n, line) => Array.from({ length: n - 1 }, (_, i) => line(i + 1)).join("");
const GRID = lines(width, (x) => `M${x} 0V${height}`) + lines(height, (y) => `M0 ${y}H${width}`);
const HOLES = holes.map(([x, y]) => `M${x} ${y}h1v1h-1Z`).join("");
const HATCHING = holes.map(([x, y]) => `M${x + 0.1} ${y + 0.5}l.4 -.4m-.4 .8l.8 -.8m-.4 .8l.4 -.4`).join("");

export const drawSquares = () => [
  svg("rect", { class: "squares", width, height, rx: 0.12 }),
  svg("path", { class: "grid", d: GRID }),
  ...(HOLES ? [svg("path", { class: "holes", d: HOLES }), svg("path", { class: "hatching", d: HATCHING })] : []),
];

// `layers` are pairs of a move and a style.
export const thumbnail = (layers) =>
  svg(
    "svg",
    { class: "thumbnail", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    ...drawSquares(),
    ...layers.map(([move, style]) => drawPiece(placementOf(move), style)),
  );
