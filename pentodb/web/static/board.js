// The board, the tray, and the piece in the player's hand.

import { badge, byId, count, html, show, SIGNS, svg } from "./dom.js";
import { drawPiece, drawSquares, drawText } from "./draw.js";
import { enginesTurn, game, goTo, onChange, play, played, step } from "./game.js";
import { fileName, height, moveOf, pieces, placementOf, squaresOf, width } from "./pieces.js";

const board = byId("board");
const [placed, overlay] = [svg("g"), svg("g")];
const MARGIN = 0.45;

let hand = null; // {piece, shape}
let cursor = [(width - 1) >> 1, (height - 1) >> 1]; // the square under the piece's middle
let pointedAt = null; // a move that a list asks us to show
let dragged = null; // the piece in the tray on which the pointer went down
let drawnPosition = null;
const handListeners = [];

export const heldPiece = () => hand?.piece ?? null;
export const onHandChange = (listener) => handListeners.push(listener);

export function pointAt(move) {
  pointedAt = move;
  drawPreview();
}

const clamp = (value, highest) => Math.max(0, Math.min(value, highest));
const isUsed = (piece) => played().some((move) => move[0] === piece.letter);
const shownValue = (move) => game.showValues && (game.moves.get(move)?.value ?? "unknown");

function held() {
  const { middle, size } = hand.shape;
  const x = clamp(cursor[0] - middle[0], width - size[0]);
  return { ...hand, x, y: clamp(cursor[1] - middle[1], height - size[1]) };
}

function fits(placement) {
  const covered = new Set(played().flatMap((move) => squaresOf(placementOf(move)).map(String)));
  return squaresOf(placement).every(([x, y]) => x < width && y < height && !covered.has(`${x},${y}`));
}

export function pickUp(piece) {
  if (trayButtons[pieces.indexOf(piece)]?.disabled) return;
  hand = piece && piece !== hand?.piece ? { piece, shape: piece.shapes[0] } : null;
  pointedAt = null;
  if (hand) board.focus({ preventScroll: true });
  drawTray();
  drawPreview();
  handListeners.forEach((listener) => listener());
}

function reshape(how) {
  if (hand) hand.shape = hand.piece.shapes[hand.shape[how]];
  drawPreview();
}

function nudge(dx, dy) {
  const { x, y, shape } = held();
  cursor = [x + shape.middle[0] + dx, y + shape.middle[1] + dy];
  pointAt(null);
}

function place() {
  if (hand && fits(held()) && !enginesTurn()) play(moveOf(held()));
}

// A dot wherever the piece in hand wins as it is now turned.
function drawDots(except) {
  const winning = [...game.moves.values()].filter(
    ({ move, value }) => value === "win" && move[0] === hand.piece.letter && move !== except,
  );
  return winning
    .map(({ move }) => placementOf(move))
    .filter(({ shape }) => shape === hand.shape)
    .map(({ x, y, shape: { middle } }) =>
      svg("circle", { class: "dot", cx: x + middle[0] + 0.5, cy: y + middle[1] + 0.5, r: 0.1 }),
    );
}

function drawPreview() {
  const placement = pointedAt ? placementOf(pointedAt) : hand && held();
  const legal = placement && fits(placement);
  const move = legal && moveOf(placement);
  const value = legal && shownValue(move);
  const dots = hand && game.showValues && !pointedAt ? drawDots(move) : [];
  show(
    overlay,
    ...dots,
    placement && drawPiece(placement, `ghost ${legal ? value || "" : "blocked"}`, SIGNS[value]),
  );
  const advice = placement ? "It does not fit here" : game.answer?.legal_moves !== 0 && "Pick a piece";
  show(byId("preview"), value && badge(value), move ? html("code", {}, move) : advice);
  board.classList.toggle("holding", Boolean(hand));
  byId("turn").disabled = byId("flip").disabled = !hand;
  byId("place").disabled = !hand || !fits(held()) || enginesTurn();
}

const trayButtons = pieces.map((piece) => {
  const [shape] = piece.shapes;
  const picture = drawPiece({ piece, shape, x: (5 - shape.size[0]) / 2, y: (3 - shape.size[1]) / 2 });
  return html(
    "button",
    {
      "data-piece": piece.letter,
      onclick: () => pickUp(piece),
      onpointerdown: () => (dragged = piece),
    },
    svg("svg", { viewBox: "0 0 5 3", "aria-hidden": true }, picture),
    html("span", {}, html("b", {}, piece.letter), html("small")),
  );
});

function drawTray() {
  const entries = [...game.moves.values()];
  pieces.forEach((piece, index) => {
    const own = entries.filter(({ move }) => move[0] === piece.letter);
    const wins = own.filter(({ value }) => value === "win").length;
    const value = wins ? "win" : own.some(({ value }) => value === "unknown") ? "unknown" : "loss";
    const button = trayButtons[index];
    const note = button.querySelector("small");
    const valued = own.length && game.showValues;
    note.textContent = valued ? `${SIGNS[value]}${wins || ""}` : "";
    note.className = value;
    button.disabled = isUsed(piece) || Boolean(game.answer && !own.length);
    button.classList.toggle("used", isUsed(piece));
    button.title = isUsed(piece)
      ? `${piece.letter}: on the board`
      : `${piece.letter}: ${count(own.length, "move")}${valued ? `, ${wins} known to win` : ""}`;
    button.setAttribute("aria-pressed", piece === hand?.piece);
  });
}

function draw() {
  const moves = played();
  if (drawnPosition !== String(moves)) {
    drawnPosition = String(moves);
    const style = (index) => (index === moves.length - 1 ? "last" : "");
    show(placed, ...moves.map((move, i) => drawPiece(placementOf(move), style(i), `${i + 1}`)));
    pickUp(null);
  }
  drawTray();
  drawPreview();
}

function squareAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(board.getScreenCTM().inverse());
  return [clamp(Math.floor(x), width - 1), clamp(Math.floor(y), height - 1)];
}

// A finger cannot hover: a tap or a drag moves the piece, and a tap on the piece places it.
let tapped = null;
let aimed = null; // the hand that a finger has already moved

function follow(event) {
  const square = squareAt(event);
  if (!hand || String(square) === tapped) return;
  [cursor, tapped, aimed] = [square, null, hand];
  pointAt(null);
}

board.addEventListener("pointermove", follow);
board.addEventListener("pointerdown", (event) => {
  if (!hand || event.button !== 0) return;
  const square = String(squareAt(event));
  const onPiece = aimed === hand && squaresOf(held()).map(String).includes(square);
  if (event.pointerType === "mouse" || !onPiece) follow(event);
  if (event.pointerType === "mouse" || onPiece) tapped = square;
});
board.addEventListener("pointerenter", () => dragged && dragged !== hand?.piece && pickUp(dragged));
board.addEventListener("pointerup", () => (tapped || dragged === hand?.piece) && place());
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => (tapped = dragged = null));
}
board.addEventListener("contextmenu", (event) => {
  if (!hand) return;
  event.preventDefault();
  reshape(event.shiftKey ? "flipped" : "turned");
});

const HAND_KEYS = {
  ARROWLEFT: () => nudge(-1, 0),
  ARROWRIGHT: () => nudge(1, 0),
  ARROWUP: () => nudge(0, -1),
  ARROWDOWN: () => nudge(0, 1),
  R: () => reshape("turned"),
  M: () => reshape("flipped"),
  ESCAPE: () => pickUp(null),
};

function actionFor({ key: typed, target, ctrlKey, metaKey, shiftKey, altKey }) {
  const key = typed.toUpperCase();
  if (byId("explore-view").hidden || altKey || target.matches("textarea, select")) return null;
  if (ctrlKey || metaKey) {
    return (key === "Z" || key === "Y") && (() => goTo(step(key === "Y" || shiftKey ? 1 : -1)));
  }
  if (key === "ENTER" || key === " ") return hand && target.matches("#board, body") && place;
  const piece = pieces.find(({ letter }) => letter === key);
  return piece ? () => pickUp(piece) : hand && HAND_KEYS[key];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

byId("turn").onclick = () => reshape("turned");
byId("flip").onclick = () => reshape("flipped");
byId("place").onclick = place;
byId("tray").append(...trayButtons);
board.setAttribute("viewBox", `${-MARGIN} -0.1 ${width + MARGIN + 0.1} ${height + MARGIN + 0.1}`);
board.append(
  ...drawSquares(),
  ...Array.from({ length: width }, (_, x) => drawText(x + 0.5, height + 0.26, fileName(x), "axis")),
  ...Array.from({ length: height }, (_, y) => drawText(-0.24, y + 0.5, `${height - y}`, "axis")),
  placed,
  overlay,
);
onChange(draw);
