// The server's review of the line, for as long as the user wants one.

import { stream } from "./api.js";
import { game, onChange, reviewShown } from "./game.js";
import { positionOf } from "./pieces.js";
import { redraw } from "./redraw.js";
import { Task } from "./tasks.js";

export const reviewing = new Task();
export let review = null;

let subject = null;

export function reviewAgain() {
  reviewing.run(async (signal) => {
    for await (const reviews of stream("api/review", { game: subject }, signal)) {
      review = reviews.at(-1) ?? review;
      redraw();
    }
  });
}

onChange(() => {
  const wanted = reviewShown() && game.line.length ? positionOf(game.line) : null;
  if (wanted === subject) return;
  [subject, review] = [wanted, null];
  if (subject) reviewAgain();
  else reviewing.cancel();
});
