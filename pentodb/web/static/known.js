// What the server has said of the position on the board, and the engine's reply to it.

import { lookUp, searchFor, stream } from "./api.js";
import { enginesTurn, followWithBest, game, onChange, play, played } from "./game.js";
import { pieceOf, positionOf } from "./pieces.js";
import { awaitingGame } from "./reading.js";
import { onDraw, redraw } from "./redraw.js";
import { Task } from "./tasks.js";
import { byOutcome, VALUES } from "./values.js";

// Lets the player see their own move land first.
const ENGINE_PAUSE_MS = 400;

export const known = {
  answer: null, // null until the server has answered for this position
  moves: new Map(), // each legal move's {move, value, replies, plies_left}
  effort: null, // how hard the server thinks it is to value the unknown moves: "quick", "long" or "too_large"
  lengthsEffort: null, // the same for the lengths that are unknown
};
export const enquiry = new Task();

let position = null;
let purpose = null;
let activity = "";
let measuring = false; // the search is for lengths too
let groups = null;

// "searching", "proving", "thinking", "guessing" or "".
export const busy = () => (enquiry.running ? activity : "");

function group(entries) {
  const byValue = Object.groupBy(entries, ({ value }) => value);
  const unmeasured = entries.filter(({ value, plies_left: plies }) => value !== "draw" && !plies);
  return { all: entries, unmeasured, ...Object.fromEntries(VALUES.map((value) => [value, byValue[value] ?? []])) };
}

const NO_MOVES = group([]);

// The moves of one piece, or of any: `all`, those of each value, and those whose length is open.
// The groups are cached until the server says more, since there may be tens of thousands.
export function movesWith(piece = null) {
  if (!groups) {
    const all = [...known.moves.values()];
    const lists = [[null, all], ...Map.groupBy(all, ({ move }) => pieceOf(move))];
    groups = new Map(lists.map(([key, entries]) => [key, group(entries)]));
  }
  return groups.get(piece) ?? NO_MOVES;
}

export const toGo = () => movesWith()[measuring ? "unmeasured" : "unknown"].length;

function accept(answer) {
  known.answer = answer;
  known.moves = new Map(answer?.moves.map((entry) => [entry.move, entry]));
  groups = null;
  redraw();
}

function acceptMove(entry) {
  known.moves.set(entry.move, entry);
  if (entry.value === "win") Object.assign(known.answer, { value: "win", winner: known.answer.to_move });
  groups = null;
  redraw();
}

async function query(signal) {
  activity = "";
  const answer = await lookUp("api/query", { position, moves: true }, signal);
  const { unknown, unmeasured } = group(answer.moves);
  known.lengthsEffort = unmeasured.length ? (await lookUp("api/effort", { position }, signal)).effort : null;
  known.effort = unknown.length ? known.lengthsEffort : null;
  return answer;
}

async function analyze(signal, length = false) {
  [activity, measuring] = ["searching", length];
  for await (const objects of stream("api/analyze", { position, length }, signal)) {
    for (const object of objects) (object.moves ? accept : acceptMove)(object);
  }
}

// Any of the moves that are best as far as is known.
function guess() {
  const { all } = movesWith();
  const best = all.reduce((a, b) => (byOutcome(b, a) < 0 ? b : a));
  const equals = all.filter((entry) => byOutcome(entry, best) === 0);
  return equals[Math.floor(Math.random() * equals.length)];
}

export const moveNow = () => play(guess().move);

async function think(signal) {
  activity = known.effort === "too_large" ? "guessing" : "thinking";
  const pause = new Promise((resolve) => setTimeout(resolve, ENGINE_PAUSE_MS));
  const { level } = game;
  const { move } = activity === "guessing" ? guess() : await searchFor("api/move", { position, level }, signal);
  await pause;
  if (!signal.aborted) play(move);
}

async function arrive(signal) {
  accept(await query(signal)); // the page redraws once, after the search below has begun
  if (!known.moves.size) return;
  if (enginesTurn()) await think(signal);
  else if (game.showValues && known.effort === "quick") await analyze(signal);
}

export const search = () => enquiry.run(analyze);
export const measure = () => enquiry.run((signal) => analyze(signal, true));

export const proveBestPlay = () =>
  enquiry.run(async (signal) => {
    activity = "proving";
    const { line } = await searchFor("api/solve", { position, length: true }, signal);
    if (line) followWithBest(line);
    await arrive(signal);
  });

function follow() {
  const wanted = game.view === "explore" && !awaitingGame() ? positionOf(played()) : null;
  const why = `${wanted} ${enginesTurn() && game.level} ${game.showValues}`;
  if (why === purpose) return;
  if (wanted !== position) accept(null);
  [position, purpose] = [wanted, why];
  if (position) enquiry.run(arrive);
  else enquiry.cancel();
}

onChange(follow);
onDraw(follow); // needed when an address cannot be read, since `game` does not change then

// The user is back from another window, where they may have changed the database.
addEventListener("focus", () => {
  if (position && !enquiry.running && !enquiry.failure) enquiry.run(async (signal) => accept(await query(signal)));
});
