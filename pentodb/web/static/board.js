// Draws the board with the move shown on it, and the buttons that act on that move.

import { canPlay, heldPiece, playShown, reshape, shown, shownMove, winningSquares } from "./aim.js";
import { byId, html, show, showKeyed, svg } from "./dom.js";
import { drawPiece, drawSquares, drawText } from "./draw.js";
import { game, played } from "./game.js";
import { known } from "./known.js";
import { fileName, height, pieces, placementOf, width } from "./pieces.js";
import { ignoreEchoOf } from "./presses.js";
import { onDraw } from "./redraw.js";
import { SIGNS, valueBadge } from "./values.js";

// Lettering is sized for 8×8. On a larger board it grows against the squares, to stay readable.
const LETTERING = Math.min(Math.max(1, width / 8, height / 8), 2);
const MARGIN = 0.45 * LETTERING;
const LONGEST_MOVE = Math.max(
  ...pieces.map(({ letter, shapes }) => letter.length + 1 + shapes[0].squares.length * `a${height}`.length),
);

const board = byId("board");
const [placed, overlay] = [svg("g"), svg("g")];

function drawPlaced() {
  const drawn = played().map((move, index) => {
    const style = index === game.ply - 1 ? "last" : "";
    return [`${index} ${move} ${style}`, () => drawPiece(placementOf(move), style, `${index + 1}`)];
  });
  showKeyed(placed, drawn);
}

function drawShown() {
  const [placement, move] = [shown(), shownMove()];
  const entry = move && game.showValues && (known.moves.get(move) ?? { value: "unknown" });
  const value = entry && entry.value;
  show(
    overlay,
    placement && drawPiece(placement, `ghost ${move ? value || "" : "blocked"}`, SIGNS[value]),
    ...winningSquares().map(([x, y]) => svg("circle", { class: "dot", cx: x + 0.5, cy: y + 0.5, r: 0.1 * LETTERING })),
  );
  const advice = placement ? "It does not fit here" : known.answer?.legal_moves === 0 ? "" : "Pick a piece";
  showKeyed(byId("preview"), [
    ...(value ? [[`${value} ${entry.plies_left}`, () => valueBadge(entry)]] : []),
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

// These buttons do not take the focus: a row of the list that lost it would stop showing its move.
byId("hand").onmousedown = (event) => event.preventDefault();
byId("turn").onclick = () => reshape("turned");
byId("flip").onclick = () => reshape("flipped");
byId("place").onclick = (event) => {
  ignoreEchoOf(event);
  playShown();
};
board.style.setProperty("--lettering", LETTERING);
byId("explore-view").style.setProperty("--longest-move", LONGEST_MOVE);
board.setAttribute("viewBox", `${-MARGIN} -0.1 ${width + MARGIN + 0.1} ${height + MARGIN + 0.1}`);
board.append(
  ...drawSquares(),
  ...Array.from({ length: width }, (_, x) => drawText(x + 0.5, height + 0.58 * MARGIN, fileName(x), "axis")),
  ...Array.from({ length: height }, (_, y) => drawText(-0.53 * MARGIN, y + 0.5, `${height - y}`, "axis")),
  placed,
  overlay,
);

// Only this rectangle receives pointer events. So the margins play nothing, and redrawing a piece
// under a finger does not end the touch.
export const squares = board.querySelector(".squares");
