// The game on the board and what the server has said of it. The views draw this and call it.

import { get, stream } from "./api.js";
import { showError } from "./dom.js";
import { height, movesOf, positionOf, setup, width } from "./pieces.js";

// On a larger board each of the first two plies takes minutes, so that search must be asked for.
const SMALL_BOARD = 42;

export const game = {
  line: [], // the moves, with those that can be redone
  ply: 0, // how many of them are on the board
  engine: "", // the side that the engine plays, if any
  level: setup.levels[0],
  showValues: true,
  answer: null, // null until the server has answered for this position
  moves: new Map(), // each legal move's {move, value, replies}
  busy: "", // "searching" or "thinking"
  review: null,
  reviewing: false,
};

const listeners = [];
let visit = new AbortController();
let reviewing = new AbortController();

export const onChange = (listener) => listeners.push(listener);
const changed = () => listeners.forEach((listener) => listener());

export const played = () => game.line.slice(0, game.ply);
export const sideAt = (ply) => (ply % 2 ? "second" : "first");
export const enginesTurn = () => game.engine === sideAt(game.ply) && game.ply === game.line.length;

export function play(move) {
  if (game.line[game.ply] !== move || game.engine) setLine([...played(), move]);
  goTo(game.ply + 1);
}

// Against the engine, undo and redo pass over its turns.
export function step(direction) {
  let ply = game.ply + direction;
  if (game.engine === sideAt(ply) && ply !== game.line.length) ply += direction;
  return ply >= 0 && ply <= game.line.length ? ply : null;
}

export function goTo(ply) {
  if (ply === null) return;
  Object.assign(game, { ply, answer: null, moves: new Map() });
  showError(null);
  refresh();
}

export function setLine(line) {
  reviewing.abort();
  Object.assign(game, { line, review: null, reviewing: false });
}

export function configure(settings) {
  Object.assign(game, settings);
  if (settings.engine) setLine(played());
  refresh();
}

// Reads a game through the server, which knows the lenient notation and words the errors.
export async function load(text, settings = {}) {
  const line = movesOf((await get("api/query", { position: text })).position);
  if (line.some((move, index) => game.line[index] !== move) || settings.engine) setLine(line);
  Object.assign(game, settings);
  goTo(line.length);
  return line;
}

// Ends the requests made for this position; the server then stops their searches.
export function cancel() {
  visit.abort();
  visit = new AbortController();
  game.busy = "";
  changed();
}

async function during(busy, work) {
  cancel();
  const { signal } = visit;
  game.busy = busy;
  changed();
  await work(positionOf(played()), signal).catch((error) => signal.aborted || showError(error));
  if (signal.aborted) return false;
  game.busy = "";
  changed();
  return true;
}

function accept(answer) {
  game.answer = answer;
  game.moves = new Map(answer.moves.map((entry) => [entry.move, entry]));
}

export async function refresh() {
  const stayed = await during("", async (position, signal) =>
    accept(await get("api/query", { position, moves: true }, signal)),
  );
  if (!stayed || !game.moves.size) return;
  const unknown = game.answer.moves.some((entry) => entry.value === "unknown");
  const quick = game.ply >= 2 || width * height <= SMALL_BOARD;
  if (enginesTurn()) think();
  else if (game.showValues && unknown && quick) search();
}

export const search = () =>
  during("searching", async (position, signal) => {
    for await (const objects of stream("api/analyze", { position }, signal)) {
      for (const object of objects) {
        if (object.moves) accept(object);
        else game.moves.set(object.move, object);
        if (!object.moves && object.value === "win") {
          Object.assign(game.answer, { value: "win", winner: game.answer.to_move });
        }
      }
      changed();
    }
  });

const think = () =>
  during("thinking", async (position, signal) => {
    // The pause lets the player see their own move land first.
    const pause = new Promise((resolve) => setTimeout(resolve, 400));
    const { move } = await get("api/move", { position, level: game.level }, signal);
    await pause;
    if (!signal.aborted) play(move);
  });

export async function review() {
  reviewing.abort();
  reviewing = new AbortController();
  const { signal } = reviewing;
  game.reviewing = true;
  changed();
  try {
    for await (const reviews of stream("api/review", { game: positionOf(game.line) }, signal)) {
      game.review = reviews.at(-1) ?? game.review;
      changed();
    }
  } catch (error) {
    if (signal.aborted) return;
    showError(error);
  }
  game.reviewing = false;
  changed();
}
