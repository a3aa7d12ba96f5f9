// The game's moves, with their review.

import { hold } from "./aim.js";
import { byId, count, html, setText, showKeyed } from "./dom.js";
import { focusBoard } from "./focus.js";
import { game, goTo } from "./game.js";
import { pieceOf } from "./pieces.js";
import { onDraw } from "./redraw.js";
import { review, reviewing } from "./review.js";
import { badge } from "./values.js";

// Goes to `ply` and puts the move in the player's hand, ready to be placed.
function moveLink(move, ply, role) {
  const onclick = () => {
    goTo(ply);
    hold(move);
    focusBoard();
    byId("table").scrollIntoView({ block: "nearest" });
  };
  return html("button", { class: `link ${role}`, onclick }, html("code", {}, move));
}

function mistakeNote({ number, better, punishment, winning_moves: wins }) {
  const others = wins > 1 ? `${count(wins, "move")} would have won, such as ` : "The only winning move was ";
  return html(
    "div",
    { class: "note" },
    punishment && html("p", {}, "Punished by ", moveLink(punishment, number, "punishment")),
    better && html("p", {}, wins ? others : "The win was kept by ", moveLink(better, number - 1, "better")),
  );
}

function makeRow(move, index, reviewed) {
  const disc = html("b", { class: "disc" }, `${index + 1}`);
  disc.style.background = pieceOf(move).color;
  return html(
    "li",
    { class: reviewed?.mistake ? "mistake" : undefined },
    html(
      "button",
      { onclick: () => goTo(index + 1) },
      disc,
      html("code", {}, move),
      reviewed && badge(reviewed.value, reviewed.mistake ? "Mistake" : undefined),
    ),
    reviewed?.mistake && mistakeNote(reviewed),
  );
}

function summary() {
  if (reviewing.running) return "Reviewing, from the last move back…";
  if (!game.line.length) return game.unread ? "" : "No moves yet.";
  if (game.bestFrom !== null && !review) return `From move ${game.bestFrom + 1} on, this is best play.`;
  if (!game.inOrder) return "A drawn board does not show the order of its moves, so there is no review.";
  if (!review) return "";
  const mistakes = review.moves.filter(({ mistake }) => mistake).length;
  if (reviewing.failure) return `The review is unfinished: ${count(mistakes, "mistake")} so far.`;
  return mistakes ? `${count(mistakes, "move")} threw away a win.` : "No move threw away a win.";
}

onDraw(() => {
  const record = byId("record");
  const rows = game.line.map((move, index) => {
    const row = [move, index, review?.moves[index]];
    return [JSON.stringify(row), () => makeRow(...row)];
  });
  showKeyed(record, rows);
  [...record.children].forEach((row, index) => {
    row.classList.toggle("undone", index >= game.ply);
    row.firstChild.ariaCurrent = index + 1 === game.ply ? "step" : null;
  });
  record.classList.toggle("reviewed", Boolean(review));
  setText(byId("review-summary"), summary());
});
