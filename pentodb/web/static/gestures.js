// Aims and plays on the board, by mouse or by finger.

import {
  aimAt, choose, heldPiece, passOver, playShown, reshape, settle, settledSquare, shown, winningSquares,
} from "./aim.js";
import { squares } from "./board.js";
import { focusBoard } from "./focus.js";
import { among, middleOf, sameSquare, squaresOf } from "./pieces.js";
import { device, ignoreEchoOf, pixelsBetween } from "./presses.js";
import { onDraw } from "./redraw.js";

const DRIFT_PX = 10; // a press that moves less is a click or a tap, and not a drag
const LONG_PRESS_MS = 500;
const REST_MS = 200;

// The press under way. `start` is its first event; `grip`, the offset from the pointer's square to the
// piece's middle; `held`, the piece that it moves. `onTap` or `onDrop` runs when it ends.
let press = null;
let trail = []; // the squares that the mouse has crossed since it came onto the board
let resting = null;

const isMouse = (event) => event.pointerType === "mouse";
const isPressed = (event) => press?.start.pointerId === event.pointerId;

function squareAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(squares.getScreenCTM().inverse());
  return [Math.floor(x), Math.floor(y)];
}

function gripAt(square) {
  const [x, y] = middleOf(shown());
  return [x - square[0], y - square[1]];
}

function place(event) {
  ignoreEchoOf(event);
  playShown();
}

// Does not move the piece, and returns false, if the mouse was on this square already. So a slight
// movement of the mouse does not undo the arrow keys.
function hover(square) {
  clearTimeout(resting);
  resting = setTimeout(settle, REST_MS);
  if (trail.length && sameSquare(square, trail.at(-1))) return false;
  trail.push(square);
  passOver(square);
  return true;
}

// A mouse on its way to a button is not aiming. So when it leaves the board, the piece goes back to where
// the mouse last rested, or else to the farthest square that it reached.
function leave() {
  clearTimeout(resting);
  const exit = trail.at(-1);
  const distance = ([x, y]) => Math.hypot(x - exit[0], y - exit[1]);
  if (exit && !press) passOver(settledSquare() ?? trail.sort((a, b) => distance(b) - distance(a))[0]);
  trail = [];
}

function pressByMouse(square) {
  // If the page has scrolled under a still mouse, this click only brings the piece to the new square.
  if (hover(square)) return null;
  settle();
  return { grip: gripAt(square), onTap: place, onDrop: place };
}

// A finger cannot hover: a tap or a drag moves the piece, and a tap on the piece then places it. So does
// a second tap on the same square, which near an edge the piece may not cover.
function pressByFinger(square) {
  if (!among(square, [...squaresOf(shown()), settledSquare()].filter(Boolean))) {
    aimAt(square);
    return { grip: [0, 0] };
  }
  if (!settledSquare() || among(square, winningSquares())) {
    return { grip: gripAt(square), onTap: () => aimAt(square) };
  }
  const pressed = performance.now();
  return { grip: gripAt(square), onTap: (event) => performance.now() - pressed < LONG_PRESS_MS && place(event) };
}

export function dragFromTray(piece, event) {
  if (!isMouse(event) || event.button !== 0 || event.currentTarget.disabled) return;
  press = { start: event, fromTray: piece, grip: [0, 0], onDrop: place };
}

function drag(event) {
  press.dragged ||= pixelsBetween(event, press.start) > DRIFT_PX;
  if (!press.dragged) return;
  if (!press.held) {
    if (press.fromTray !== heldPiece()) choose(press.fromTray);
    press.held = press.fromTray;
    focusBoard();
  }
  const [x, y] = squareAt(event);
  aimAt([x + press.grip[0], y + press.grip[1]]);
}

squares.addEventListener("pointerdown", (event) => {
  if (!heldPiece() || !event.isPrimary || event.button !== 0 || event.ctrlKey) return;
  const begun = (isMouse(event) ? pressByMouse : pressByFinger)(squareAt(event));
  press = begun && { start: event, held: heldPiece(), ...begun };
});
squares.addEventListener("pointermove", (event) => {
  if (isPressed(event)) drag(event);
  else if (isMouse(event)) hover(squareAt(event));
});
squares.addEventListener("pointerleave", leave);
squares.addEventListener("contextmenu", (event) => {
  if (!heldPiece()) return;
  event.preventDefault();
  if (device !== "mouse") return; // a long press asks for the menu too
  settle();
  reshape(event.shiftKey ? "flipped" : "turned");
});

// Letting go plays nothing after Esc, or once the piece has left the hand in any other way.
addEventListener("keydown", ({ key }) => key === "Escape" && (press = null));
onDraw(() => press?.held && press.held !== heldPiece() && (press = null));

// A second finger, anywhere, leaves the first free to drag but not to play.
addEventListener("pointerdown", (event) => press && !isPressed(event) && (press.onTap = press.onDrop = null));
addEventListener("pointercancel", (event) => isPressed(event) && (press = null));
addEventListener("pointerup", (event) => {
  if (!isPressed(event)) return;
  const { dragged, onTap, onDrop } = press;
  press = null;
  if (!dragged) onTap?.(event);
  else if (event.target === squares) onDrop?.(event);
});
