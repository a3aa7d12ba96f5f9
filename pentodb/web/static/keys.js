// Aims and plays by keyboard.

import { choose, heldPiece, nudge, playShown, putBack, reshape, shown } from "./aim.js";
import { focusBoard } from "./focus.js";
import { game, goTo, plyAfter } from "./game.js";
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
const nothing = () => {};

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

function actionFor(event) {
  const { target, ctrlKey, metaKey, shiftKey, altKey, repeat } = event;
  const key = event.key.toUpperCase();
  if (game.view !== "explore" || altKey || target.matches("textarea")) return null;
  if (ctrlKey || metaKey) {
    return (key === "Z" || key === "Y") && (() => goTo(plyAfter(key === "Y" || shiftKey ? 1 : -1)));
  }
  if (key === "ENTER" || key === " ") return playAction(key, event);
  const piece = pieces.find(({ letter }) => letter.toUpperCase() === key);
  if (piece) return repeat ? nothing : onBoard(() => choose(piece));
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
