// All that the user has chosen: the game, the settings and the view. The address holds it.

import { setup } from "./pieces.js";
import { redraw } from "./redraw.js";

export const game = {
  view: "explore",
  line: [], // the moves, with those that can be redone
  ply: 0, // how many of them are on the board
  unread: null, // {position, next}: the address's text, until the server has read it into `line`
  inOrder: true, // false if the line began as a drawn board, which shows no order
  reviewed: "", // "on", which shows the review while values show; "anyway", which always does; or ""
  reviewClosed: false, // the user's last word on reviews was to close one, so Back brings none back
  bestFrom: null, // the ply from which the line is proved to be best play
  rival: "", // the side that the engine had when the last move of the line was made
  engine: "", // the side that it has now, if any
  urged: false, // the user pressed Ask engine, so it moves although there are moves to redo
  paused: false, // it waits to be asked, because Back led to a position from before it had this side
  level: setup.levels[0],
  showValues: true,
  openingValue: "",
  openingPiece: "",
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

// A `step` adds an entry to the browser's history, so Back undoes it. Any other change rewrites the current entry.
// A change `byUser` makes what they asked for earlier, and what they were told of it, out of date.
export function update(changes, { step = false, byUser = step } = {}) {
  Object.assign(game, changes);
  listeners.forEach((listener) => listener({ step, byUser }));
  redraw();
}

export const setByUser = (changes) => update(changes, { byUser: true });

export const played = () => game.line.slice(0, game.ply);
export const sideAt = (ply) => (ply % 2 ? "second" : "first");
const atEnd = () => game.ply === game.line.length;
export const onBestLine = () => game.bestFrom !== null && game.ply >= game.bestFrom;
export const enginesSide = () => game.engine === sideAt(game.ply);
export const enginesTurn = () => enginesSide() && (game.urged || (atEnd() && !game.unread && !game.paused));
export const reviewShown = () => game.inOrder && (game.showValues ? Boolean(game.reviewed) : game.reviewed === "anyway");
export const withReview = () => ({ reviewed: game.showValues ? "on" : "anyway", reviewClosed: false });

export const withLine = (line, ply = line.length) => ({
  line,
  ply,
  unread: null,
  inOrder: true,
  reviewed: "",
  bestFrom: null,
  rival: "",
  urged: false,
  paused: false,
});

export const startLine = (line, changes = {}) => update({ ...withLine(line), ...changes }, { step: true });

export function goTo(ply) {
  if (ply !== null) update({ ply, urged: false, paused: false }, { step: true });
}

export function play(move) {
  if (game.line[game.ply] === move) return goTo(plyAfter(1));
  // The engine's reply shares a history entry with the user's move. Otherwise Back would make it reply again.
  const step = !(enginesTurn() && atEnd());
  const inOrder = game.inOrder || !game.ply;
  // The user may have asked for a review while the engine thought.
  const reviewed = enginesTurn() ? game.reviewed : "";
  update({ ...withLine([...played(), move]), inOrder, reviewed, rival: game.engine }, { step });
}

// Makes `moves` the ones to redo.
export function followWithBest(moves) {
  const { line, ply, inOrder } = game;
  const best = [...played(), ...moves];
  if (String(best) === String(line)) update({ bestFrom: ply });
  else update({ ...withLine(best, ply), inOrder: inOrder || !ply, bestFrom: ply }, { step: true });
}

// Where undo (-1) or redo (1) leads, or null. Against the engine they pass over its turns.
export function plyAfter(direction) {
  let ply = game.ply + direction;
  if (game.engine === sideAt(ply) && ply !== game.line.length) ply += direction;
  return ply >= 0 && ply <= game.line.length ? ply : null;
}
