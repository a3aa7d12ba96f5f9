// What the server has said of the position on the board, and the engine's reply to it.

import { get, lookUp, stream } from "./api.js";
import { enginesTurn, game, onChange, play, played } from "./game.js";
import { height, positionOf, width } from "./pieces.js";
import { awaitingGame } from "./reading.js";
import { onDraw, redraw } from "./redraw.js";
import { Task } from "./tasks.js";

// On a larger board each of the first two plies takes minutes, so that search must be asked for.
const SMALL_BOARD = 42;
// Lets the player see their own move land first.
const ENGINE_PAUSE_MS = 400;

export const known = {
  answer: null, // null until the server has answered for this position
  moves: new Map(), // each legal move's {move, value, replies}
};
export const enquiry = new Task();

let position = null;
let purpose = null;
let activity = "";

// "searching", "thinking" or "".
export const busy = () => (enquiry.running ? activity : "");
export const countValued = (entries, wanted) => entries.filter(({ value }) => value === wanted).length;
export const countUnknown = () => countValued([...known.moves.values()], "unknown");

function accept(answer) {
  known.answer = answer;
  known.moves = new Map(answer?.moves.map((entry) => [entry.move, entry]));
  redraw();
}

function query(signal) {
  activity = "";
  return lookUp("api/query", { position, moves: true }, signal);
}

async function analyze(signal) {
  activity = "searching";
  for await (const objects of stream("api/analyze", { position }, signal)) {
    for (const object of objects) {
      if (object.moves) accept(object);
      else known.moves.set(object.move, object);
      if (!object.moves && object.value === "win") {
        Object.assign(known.answer, { value: "win", winner: known.answer.to_move });
      }
    }
    redraw();
  }
}

async function think(signal) {
  activity = "thinking";
  const pause = new Promise((resolve) => setTimeout(resolve, ENGINE_PAUSE_MS));
  const { move } = await get("api/move", { position, level: game.level }, signal);
  await pause;
  if (!signal.aborted) play(move);
}

async function arrive(signal) {
  accept(await query(signal)); // drawn together with what begins below
  if (!known.moves.size) return;
  const quick = game.ply >= 2 || width * height <= SMALL_BOARD;
  if (enginesTurn()) await think(signal);
  else if (game.showValues && quick && countUnknown()) await analyze(signal);
}

export const search = () => enquiry.run(analyze);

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
onDraw(follow); // an address that cannot be read ends the wait, but changes no game

// The user is back from another window, where they may have changed the database.
addEventListener("focus", () => {
  if (position && !enquiry.running && !enquiry.failure) enquiry.run(async (signal) => accept(await query(signal)));
});
