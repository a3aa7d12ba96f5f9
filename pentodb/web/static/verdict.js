// Who wins, whose move it is, and what the server is doing or could do about it.

import { byId, capital, count, setText } from "./dom.js";
import { retryLabel } from "./failures.js";
import { enginesSide, enginesTurn, game, sideAt, update } from "./game.js";
import { busy, enquiry, known, measure, moveNow, movesWith, search, toGo } from "./known.js";
import { setup } from "./pieces.js";
import { awaitingGame, readingAddress } from "./reading.js";
import { onDraw } from "./redraw.js";
import { inPlies } from "./values.js";

const TOO_LARGE = "Too large to search yet";

const player = (side) => `${capital(side)} player`;

function turn() {
  if (enginesTurn()) return enquiry.failure ? "The engine has not moved" : "Engine to move";
  return game.engine && !enginesSide() ? "Your move" : `${player(sideAt(game.ply))} to move`;
}

function ending({ winner, to_move: side }) {
  if (!winner) return "every piece is placed";
  return `the ${side} player cannot move${setup.misere ? ", and so wins" : ""}`;
}

function result({ winner }) {
  if (!winner) return "The game is drawn";
  if (!game.rival) return `${player(winner)} has won`;
  return winner === game.rival ? "The engine has won" : "You have won";
}

const failureOf = (task) => [task.failure.headline, retryLabel(task.failure), () => task.retry()];

// What is going on, and the label and action of a button if there is something to offer.
function progress() {
  const { failure } = enquiry;
  const { unknown, unmeasured } = movesWith();
  const hurry = enginesTurn() && known.answer && known.effort === "long" ? ["Move now", moveNow] : null;
  // The server has already read this position, so it can only have refused it for its size.
  if (failure?.kind === "input" && known.answer) return [TOO_LARGE, ...(hurry ?? [])];
  if (failure?.kind === "time_limit" && hurry) return [failure.headline, ...hurry];
  if (failure) return failureOf(enquiry);
  if (!known.answer) return ["Loading…"];
  if (busy() === "thinking") return ["Thinking…", ...(hurry ?? [])];
  if (busy() === "guessing") return ["Too large to search, so it guesses"];
  if (busy()) {
    const note = busy() === "searching" ? `${count(toGo(), "move")} to go` : "Proving best play…";
    return [note, "Stop", () => enquiry.cancel()];
  }
  if (game.showValues && unknown.length) {
    if (known.effort === "too_large") return [TOO_LARGE, "Try anyway", search];
    return [`${count(unknown.length, "move")} unknown`, "Search", search];
  }
  const moves = count(known.moves.size, "legal move");
  if (enginesSide() && !enginesTurn()) return [moves, "Ask engine", () => update({ urged: true })];
  if (!game.showValues || !unmeasured.length) return [moves];
  return [moves, known.lengthsEffort === "quick" ? "Find lengths" : "Find lengths (slow)", measure];
}

function verdict() {
  const { answer } = known;
  if (awaitingGame()) {
    const [note, label, action] = readingAddress.failure ? failureOf(readingAddress) : [];
    return { headline: "Waiting for the game", details: [note], label, action };
  }
  if (answer?.legal_moves === 0) {
    return { headline: result(answer), details: [`Game over: ${ending(answer)}`] };
  }
  const [note, label, action] = progress();
  if (!answer || !game.showValues) return { headline: turn(), details: [note], label, action };
  const open = { details: [turn(), note], label, action };
  const proviso = inPlies(answer.plies_left) || " with best play";
  if (answer.winner) return { ...open, headline: `${player(answer.winner)} wins`, proviso };
  if (answer.value === "draw") return { ...open, headline: "A draw", proviso };
  return { ...open, headline: busy() === "searching" ? "Searching…" : "Winner unknown" };
}

onDraw(() => {
  const { headline, proviso = "", details = [], label = "", action = null } = verdict();
  setText(byId("headline"), headline);
  setText(byId("proviso"), proviso);
  setText(byId("detail"), details[0] ?? "");
  setText(byId("more-detail"), details[1] ? ` · ${details[1]}` : "");
  setText(byId("search-button"), label);
  byId("search-button").onclick = action;
  byId("search").hidden = !action;
  Object.assign(byId("search-progress"), {
    hidden: busy() !== "searching",
    max: known.moves.size || 1,
    value: known.moves.size - toGo(),
  });
});
