// Has the server read a game, from the address or a paste. It knows the notation, and words the errors.

import { Failure, lookUp } from "./api.js";
import { game, onChange, startLine, update, withLine } from "./game.js";
import { movesOf, positionOf } from "./pieces.js";
import { Task } from "./tasks.js";

const address = new Task();
const paste = new Task();
let unread = null;

async function read(text, signal) {
  const answer = await lookUp("api/query", { position: text }, signal);
  return { line: movesOf(answer.position), inOrder: answer.in_order ?? true };
}

// After an address that makes no sense, the empty board is there to play on.
export const awaitingGame = () => Boolean(game.unread) && address.failure?.code !== "input";

export const forgetPaste = () => paste.cancel();

export const readPaste = (text) =>
  paste.run(async (signal) => {
    const { line, inOrder } = await read(text, signal);
    if (!line.length) throw new Failure("That holds no move, so the game is as it was.", "input");
    startLine(line, { engine: "", inOrder, reviewed: inOrder });
  });

async function readAddress(signal) {
  const { position, next } = game.unread;
  const played = await read(position, signal);
  const { line } = next ? await read(`${positionOf(played.line)} ${next}`, signal) : played;
  const inOrder = game.inOrder && played.inOrder;
  update({ ...withLine(line, played.line.length), inOrder, reviewed: game.reviewed && line.length > 0 });
}

onChange(({ step }) => {
  if (step) forgetPaste();
  if (game.unread === unread) return;
  unread = game.unread;
  if (unread) address.run(readAddress);
  else address.cancel();
});
