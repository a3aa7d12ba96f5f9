// Aims and plays by keyboard.

import { choose, chooseNext, heldPiece, nudge, playShown, putBack, reshape, shown } from "./aim.js";
import { focusBoard } from "./focus.js";
import { game, goTo, plyAfter } from "./game.js";
import { focusMoves } from "./moves.js";
import { pieces } from "./pieces.js";

const HAND_KEYS = {
  ARROWLEFT: () => nudge(-1, 0),
  ARROWRIGHT: () => nudge(1, 0),
  ARROWUP: () => nudge(0, -1),
  ARROWDOWN: () => nudge(0, 1),
  R: () => reshape("turned"),
  M: () => reshape("flipped"),
  ESCAPE: putBack,
};
const STEP_KEYS = { ",": -1, ".": 1 };
const TYPING_MS = 2000;
const nothing = () => {};

let typed = { text: "", time: 0 }; // the start of a piece's name, such as H0 of H07

const onBoard = (action) => () => {
  focusBoard();
  action();
};

function playAction(key, { target, repeat }) {
  const inList = target.closest("#moves");
  if (!inList && !target.matches("#board, body")) return null; // another control has the focus
  if (key === " " && !inList && !heldPiece()) return null; // it scrolls the page
  return shown() && (repeat ? nothing : playShown);
}

// The part of a piece's name typed so far, this key included. It is "" if no name starts that way.
function nameWith(key) {
  const earlier = performance.now() - typed.time < TYPING_MS ? typed.text : "";
  // A piece may be called R or M. With another in hand, those keys turn and flip.
  const texts = [earlier && earlier + key, !(heldPiece() && HAND_KEYS[key]) && key].filter(Boolean);
  return texts.find((text) => pieces.some(({ letter }) => letter.toUpperCase().startsWith(text))) ?? "";
}

function type(text) {
  typed = { text, time: performance.now() };
  const piece = pieces.find(({ letter }) => letter.toUpperCase() === text);
  if (piece) choose(piece);
}

// A layout without Latin letters, such as Cyrillic, gets the key in the same place on a US keyboard.
function keyOf({ key, code }) {
  if (/^\p{ASCII}*$/u.test(key)) return key.toUpperCase();
  return { Comma: ",", Period: "." }[code] ?? code.replace(/^(Key|Digit)/, "");
}

function actionFor(event) {
  const { target, ctrlKey, metaKey, shiftKey, altKey, repeat } = event;
  const key = keyOf(event);
  if (game.view !== "explore" || event.defaultPrevented || altKey || target.matches("textarea")) return null;
  if (ctrlKey || metaKey) {
    return (key === "Z" || key === "Y") && (() => goTo(plyAfter(key === "Y" || shiftKey ? 1 : -1)));
  }
  if (key === "ENTER" || key === " ") return playAction(key, event);
  if (key === "ARROWDOWN" && !heldPiece() && target.matches("#board, body")) return focusMoves;
  if (STEP_KEYS[key]) return onBoard(() => chooseNext(STEP_KEYS[key]));
  const name = nameWith(key);
  if (name) return repeat ? nothing : onBoard(() => type(name));
  // A menu keeps its arrows. It gets no letters, or it would jump to an option that starts with one.
  const inMenu = target.matches("select");
  if (inMenu && key.length > 1) return null;
  return heldPiece() && HAND_KEYS[key] ? onBoard(HAND_KEYS[key]) : inMenu && nothing;
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
