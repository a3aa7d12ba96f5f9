// Sends a game from the address or a paste to the server, which knows the notation and words the errors.

import { gameIn } from "./address.js";
import { Failure, lookUp } from "./api.js";
import { notify } from "./failures.js";
import { game, onChange, startLine, update, withLine, withReview } from "./game.js";
import { movesOf } from "./pieces.js";
import { Task } from "./tasks.js";

export const readingAddress = new Task();
const paste = new Task();
let unread = null;

// False once the address has proved unreadable, so that the user can play on the empty board.
export const awaitingGame = () => Boolean(game.unread) && readingAddress.failure?.kind !== "input";

export const forgetPaste = () => paste.cancel();

// The changes that load a game, and a notice if a part of it was left out.
async function read({ unread: { position, next }, inOrder }, signal) {
  const answer = await lookUp("api/query", { position }, signal);
  const played = movesOf(answer.position);
  const changes = { ...withLine(played), inOrder: inOrder && answer.in_order !== false };
  try {
    if (next) changes.line = movesOf((await lookUp("api/query", { position: [...played, next].join(" ") }, signal)).position);
  } catch (error) {
    if (error.kind !== "input") throw error;
    return [changes, `The address's moves to redo were left out: ${error.message}`];
  }
  return [changes];
}

// An address of the explorer gives the game that opening it would.
function gameInPaste(text) {
  const linked = /^\s*https?:\S+\s*$/.test(text) && URL.canParse(text) && gameIn(new URL(text).searchParams);
  return linked?.unread ? linked : { unread: { position: text }, inOrder: true };
}

export const readPaste = (text) =>
  paste.run(async (signal) => {
    const [changes, notice] = await read(gameInPaste(text), signal);
    if (!changes.line.length) throw new Failure("input", notice ?? "That holds no move, so the game is as it was.");
    const { engine } = game;
    startLine(changes.line, { ...changes, engine: "", ...(changes.inOrder && withReview()) });
    if (notice) notify(notice);
    if (engine) notify("The engine is now off, so that it adds no move to this game.");
  });

async function readAddress(signal) {
  const [changes, notice] = await read(game, signal);
  update({ ...changes, reviewed: changes.line.length ? game.reviewed : "" });
  if (notice) notify(notice);
}

onChange(({ byUser }) => {
  if (byUser) forgetPaste();
  if (game.unread === unread) return;
  unread = game.unread;
  if (unread) readingAddress.run(readAddress);
  else readingAddress.cancel();
});
