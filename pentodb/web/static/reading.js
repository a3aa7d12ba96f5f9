// Sends a game from the address or a paste to the server, which knows the notation and words the errors.

import { Failure, lookUp } from "./api.js";
import { capital } from "./dom.js";
import { forgetWarnings, warn } from "./failures.js";
import { game, onChange, startLine, update, withLine, withReview } from "./game.js";
import { movesOf, positionOf } from "./pieces.js";
import { Task } from "./tasks.js";

const address = new Task();
const paste = new Task();
let unread = null;

async function read(text, signal) {
  const answer = await lookUp("api/query", { position: text }, signal);
  return { line: movesOf(answer.position), inOrder: answer.in_order ?? true, warning: answer.warning };
}

const passOn = (warning) => warning && warn(`${capital(warning)}.`);

// False once the address has proved unreadable, so that the user can play on the empty board.
export const awaitingGame = () => Boolean(game.unread) && address.failure?.code !== "input";

export const forgetPaste = () => paste.cancel();

export const readPaste = (text) =>
  paste.run(async (signal) => {
    const { line, inOrder, warning } = await read(text, signal);
    const { engine } = game;
    forgetWarnings();
    if (line.length) startLine(line, { engine: "", inOrder, ...(inOrder && withReview()) });
    passOn(warning);
    if (engine !== game.engine) warn("The engine is now off, so that it adds no move to this game.");
    if (!line.length) throw new Failure("That holds no move, so the game is as it was.", "input");
  });

// A fault in the moves to redo does not cost the moves before them.
async function followedBy(moves, next, signal) {
  try {
    const { line, warning } = await read(`${positionOf(moves)} ${next}`, signal);
    passOn(warning);
    return line;
  } catch (error) {
    if (error.code !== "input") throw error;
    warn(`The address's moves to redo were left out: ${error.message}`);
    return moves;
  }
}

async function readAddress(signal) {
  const { position, next } = game.unread;
  const played = await read(position, signal);
  passOn(played.warning);
  const line = next ? await followedBy(played.line, next, signal) : played.line;
  const inOrder = game.inOrder && played.inOrder;
  update({ ...withLine(line, played.line.length), inOrder, reviewed: line.length ? game.reviewed : "" });
}

onChange(({ step }) => {
  if (step) forgetPaste();
  if (game.unread === unread) return;
  unread = game.unread;
  if (unread) address.run(readAddress);
  else address.cancel();
});
