// Draws the board with the move shown on it, and the buttons that act on that move.

import { canPlay, heldPiece, playShown, reshape, shown, shownMove, winningSquares } from "./aim.js";
import { badge, byId, html, show, showKeyed, SIGNS, svg } from "./dom.js";
import { drawPiece, drawSquares, drawText } from "./draw.js";
import { game, played } from "./game.js";
import { known } from "./known.js";
import { fileName, height, placementOf, width } from "./pieces.js";
import { ignoreEchoOf } from "./presses.js";
import { onDraw } from "./redraw.js";

const MARGIN = 0.45;

const board = byId("board");
// The pieces let presses through: one that was redrawn under a finger would take the touch with it.
const [placed, overlay] = [svg("g", { class: "layer" }), svg("g", { class: "layer" })];

function drawPlaced() {
  const pieces = played().map((move, index) => {
    const style = index === game.ply - 1 ? "last" : "";
    return [`${index} ${move} ${style}`, () => drawPiece(placementOf(move), style, `${index + 1}`)];
  });
  showKeyed(placed, pieces);
}

function drawShown() {
  const [placement, move] = [shown(), shownMove()];
  const value = move && game.showValues && (known.moves.get(move)?.value ?? "unknown");
  show(
    overlay,
    placement && drawPiece(placement, `ghost ${move ? value || "" : "blocked"}`, SIGNS[value]),
    ...winningSquares().map(([x, y]) => svg("circle", { class: "dot", cx: x + 0.5, cy: y + 0.5, r: 0.1 })),
  );
  const advice = placement ? "It does not fit here" : known.answer?.legal_moves === 0 ? "" : "Pick a piece";
  showKeyed(byId("preview"), [
    ...(value ? [[value, () => badge(value)]] : []),
    move ? [move, () => html("code", {}, move)] : [advice, () => html("span", {}, advice)],
  ]);
}

onDraw(() => {
  drawPlaced();
  drawShown();
  board.classList.toggle("holding", Boolean(heldPiece()));
  byId("turn").disabled = byId("flip").disabled = !heldPiece();
  byId("place").disabled = !canPlay();
});

// Taking the focus from a row of the list would change what is shown, between press and release.
byId("hand").onmousedown = (event) => event.preventDefault();
byId("turn").onclick = () => reshape("turned");
byId("flip").onclick = () => reshape("flipped");
byId("place").onclick = (event) => {
  ignoreEchoOf(event);
  playShown();
};
board.setAttribute("viewBox", `${-MARGIN} -0.1 ${width + MARGIN + 0.1} ${height + MARGIN + 0.1}`);
board.append(
  ...drawSquares(),
  ...Array.from({ length: width }, (_, x) => drawText(x + 0.5, height + 0.26, fileName(x), "axis")),
  ...Array.from({ length: height }, (_, y) => drawText(-0.24, y + 0.5, `${height - y}`, "axis")),
  placed,
  overlay,
);
