// The pieces to pick from, each with its number of winning moves.

import { choose, heldPiece, isUsed } from "./aim.js";
import { byId, count, html, setText, SIGNS, svg } from "./dom.js";
import { drawPiece } from "./draw.js";
import { focusBoard } from "./focus.js";
import { game } from "./game.js";
import { dragFromTray } from "./gestures.js";
import { countValued, known } from "./known.js";
import { pieceOf, pieces } from "./pieces.js";
import { onDraw } from "./redraw.js";

const [across, down] = [0, 1].map((axis) => Math.max(...pieces.map(({ shapes }) => shapes[0].size[axis])));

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

function drawButton(button, piece, own) {
  const wins = countValued(own, "win");
  const value = ["win", "unknown"].find((value) => countValued(own, value)) ?? "loss";
  const valued = own.length && game.showValues;
  const note = button.querySelector("small");
  setText(note, valued ? `${SIGNS[value]}${wins || ""}` : "");
  note.className = valued ? value : "";
  button.disabled = isUsed(piece) || Boolean(known.answer && !own.length);
  button.classList.toggle("used", isUsed(piece));
  button.title = isUsed(piece)
    ? `${piece.letter}: on the board`
    : `${piece.letter}: ${count(own.length, "move")}${valued ? `, ${wins} known to win` : ""}`;
  button.setAttribute("aria-pressed", piece === heldPiece());
}

const buttons = new Map(pieces.map((piece) => [piece, makeButton(piece)]));

byId("tray").append(...buttons.values());
onDraw(() => {
  const byPiece = Map.groupBy(known.moves.values(), ({ move }) => pieceOf(move));
  buttons.forEach((button, piece) => drawButton(button, piece, byPiece.get(piece) ?? []));
});
