// The pieces to pick from, grouped by player if there are hands, each with its number of winning moves.

import { choose, heldPiece, isPlayable, isUsed } from "./aim.js";
import { byId, capital, count, html, setText, svg } from "./dom.js";
import { drawPiece } from "./draw.js";
import { arrowsMoveIn, focusBoard } from "./focus.js";
import { game, sideAt } from "./game.js";
import { dragFromTray } from "./gestures.js";
import { movesWith } from "./known.js";
import { hands, isInHandAt, pieces } from "./pieces.js";
import { onDraw } from "./redraw.js";
import { SIGNS, VALUES } from "./values.js";

const [across, down] = [0, 1].map((axis) => Math.max(...pieces.map(({ shapes }) => shapes[0].size[axis])));
// In a crowded tray, a button has room for a value's sign, but not for a count.
const crowded = pieces.length > 12 || pieces.some(({ letter }) => letter.length > 2);

let lastHeld = null;

function makeButton(piece) {
  const [shape] = piece.shapes;
  const picture = drawPiece({ piece, shape, x: (across - shape.size[0]) / 2, y: (down - shape.size[1]) / 2 });
  const onclick = () => {
    choose(piece);
    if (heldPiece()) focusBoard();
  };
  return html(
    "button",
    { "data-piece": piece.letter, onclick, onpointerdown: (event) => dragFromTray(piece, event) },
    svg("svg", { viewBox: `0 0 ${across} ${down}`, "aria-hidden": true }, picture),
    html("span", {}, html("b", {}, piece.letter), html("small")),
  );
}

function describe(piece, moves) {
  if (isUsed(piece)) return "on the board";
  if (!isInHandAt(game.ply, piece)) return `the ${sideAt(game.ply + 1)} player's`;
  const wins = game.showValues && moves.all.length ? `, ${moves.win.length} known to win` : "";
  return count(moves.all.length, "move") + wins;
}

function drawButton(button, piece) {
  const moves = movesWith(piece);
  const best = game.showValues && VALUES.find((value) => moves[value].length);
  const note = button.querySelector("small");
  setText(note, best ? `${SIGNS[best]}${(!crowded && moves.win.length) || ""}` : "");
  note.className = best || "";
  button.disabled = !isPlayable(piece);
  button.classList.toggle("used", isUsed(piece));
  button.title = `${piece.letter}: ${describe(piece, moves)}`;
  button.setAttribute("aria-pressed", piece === heldPiece());
}

// Only the tray scrolls: the page must not move the board away from a piece that was just picked up.
function reveal(button) {
  const [inner, outer] = [button, button.parentElement].map((element) => element.getBoundingClientRect());
  button.parentElement.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom, 0);
}

const buttons = new Map(pieces.map((piece) => [piece, makeButton(piece)]));
const sections = (hands ? [0, 1] : [0]).map((ply) => {
  const title = hands ? `${capital(sideAt(ply))} player's hand` : "Pieces";
  const own = pieces.filter((piece) => isInHandAt(ply, piece)).map((piece) => buttons.get(piece));
  const list = html("div", { class: "pieces", role: "group", "aria-label": title }, ...own);
  return html("section", {}, hands && html("h2", {}, title), list);
});

byId("tray").classList.toggle("crowded", crowded);
byId("tray").classList.toggle("hands", Boolean(hands));
byId("tray").append(...sections);
onDraw(() => {
  buttons.forEach(drawButton);
  sections.forEach((section, index) => section.classList.toggle("to-move", index === game.ply % 2));
  if (heldPiece() && heldPiece() !== lastHeld) reveal(buttons.get(heldPiece()));
  lastHeld = heldPiece();
});
arrowsMoveIn(byId("tray"), { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 });
