// The game's moves, with their review.

import { hold } from "./aim.js";
import { byId, count, html, setText, showKeyed } from "./dom.js";
import { focusBoard } from "./focus.js";
import { game, goTo } from "./game.js";
import { pieceOf, setup } from "./pieces.js";
import { onDraw } from "./redraw.js";
import { review, reviewing } from "./review.js";
import { badge, inPlies } from "./values.js";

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

function mistakeNote({ number, value, best_value: best, better, punishment, winning_moves: wins }) {
  const others = wins > 1 ? `${count(wins, "move")} would have won, such as ` : "The only winning move was ";
  const reply = value === "draw" ? "Held to a draw by " : "Punished by ";
  return html(
    "div",
    { class: "note" },
    punishment && html("p", {}, reply, moveLink(punishment, number, "punishment")),
    better && html("p", {}, wins ? others : `The ${best} was kept by `, moveLink(better, number - 1, "better")),
  );
}

function slowerNote({ number, quicker, plies_left: plies, best_plies_left: fewest }) {
  const words = `It still wins${inPlies(plies)}, but this wins${inPlies(fewest) || " sooner"}: `;
  return html("div", { class: "note" }, html("p", {}, words, moveLink(quicker, number - 1, "quicker")));
}

const judgement = ({ value, mistake, quicker }) =>
  mistake ? badge("loss", "Mistake") : badge(value, quicker ? "Slower" : undefined);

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
      reviewed && judgement(reviewed),
    ),
    reviewed?.mistake && mistakeNote(reviewed),
    reviewed?.quicker && slowerNote(reviewed),
  );
}

function summary() {
  if (reviewing.running) return "Reviewing, from the last move back…";
  if (!game.line.length) return game.unread ? "" : "No moves yet.";
  if (game.bestFrom !== null && game.showValues && !review) return `From move ${game.bestFrom + 1} on, this is best play.`;
  if (!game.inOrder) return "A drawn board does not show the order of its moves, so there is no review.";
  if (!review) return "";
  const those = (test) => review.moves.filter(test).length;
  const mistakes = those(({ mistake }) => mistake);
  if (reviewing.failure) return `The review is unfinished: ${count(mistakes, "mistake")} so far.`;
  const [slower, open] = [those(({ quicker }) => quicker), those(({ mistake }) => mistake === null)];
  const sentences = [
    open && `${count(open, "move is", "moves are")} too far from the end to judge.`,
    open && "Of the rest:",
    `${mistakes ? count(mistakes, "move") : "No move"} threw away a win${setup.draws ? " or a draw" : ""}.`,
    slower && `${count(slower, "win was", "wins were")} slower than need be.`,
  ];
  return sentences.filter(Boolean).join(" ");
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
