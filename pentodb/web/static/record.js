// The game's moves with their review, and the controls around them.

import { pointAt } from "./board.js";
import { badge, byId, count, html, show, showError } from "./dom.js";
import { configure, game, goTo, load, onChange, review, setLine, step } from "./game.js";
import { pieceOf, setup } from "./pieces.js";

let drawn = null;

function mistakeNote({ number, better }) {
  const showBetter = () => {
    goTo(number - 1);
    pointAt(better);
    byId("table").scrollIntoView({ block: "nearest" });
  };
  const link = html("button", { class: "link", onclick: showBetter }, html("code", {}, better));
  return html("span", { class: "better" }, "threw away the win; ", link, " kept it");
}

function drawMove(move, index) {
  const reviewed = game.review?.moves[index];
  const disc = html("b", { class: "disc" }, `${index + 1}`);
  disc.style.background = pieceOf(move).color;
  const current = index + 1 === game.ply ? "step" : undefined;
  return html(
    "li",
    { class: `${index >= game.ply ? "undone" : ""} ${reviewed?.mistake ? "mistake" : ""}` },
    html(
      "button",
      { "aria-current": current, onclick: () => goTo(index + 1) },
      disc,
      html("code", {}, move),
      reviewed && badge(reviewed.value, reviewed.mistake ? "Mistake" : undefined),
    ),
    reviewed?.mistake && mistakeNote(reviewed),
  );
}

function summary() {
  if (game.reviewing) return "Reviewing, from the last move back…";
  if (!game.line.length) return "No moves yet. Whoever cannot place a piece loses.";
  if (!game.review) return "";
  const { moves } = game.review;
  const mistakes = moves.filter(({ mistake }) => mistake).length;
  if (moves.some(({ mistake }) => mistake === null)) {
    return `The review is unfinished: ${count(mistakes, "mistake")} so far.`;
  }
  return mistakes ? `${count(mistakes, "move")} threw away a win.` : "No move threw away a win.";
}

function draw() {
  const state = JSON.stringify([game.line, game.ply, game.review]);
  if (state !== drawn) show(byId("record"), ...game.line.map(drawMove));
  drawn = state;
  byId("record").classList.toggle("reviewed", Boolean(game.review));
  byId("review-summary").textContent = summary();
  byId("undo").disabled = step(-1) === null;
  byId("redo").disabled = step(1) === null;
  byId("restart").disabled = !game.line.length;
  byId("review").disabled = !game.line.length || game.reviewing;
  byId("engine").value = game.engine;
  byId("level").value = game.level;
  byId("level").disabled = !game.engine;
  byId("show-values").checked = game.showValues;
}

async function reviewPasted(event) {
  event.preventDefault();
  try {
    setLine(await load(byId("pasted").value, { engine: "" }));
    await review();
  } catch (error) {
    showError(error);
  }
}

byId("level").append(...setup.levels.map((level) => html("option", {}, level)));
byId("undo").onclick = () => goTo(step(-1));
byId("redo").onclick = () => goTo(step(1));
byId("restart").onclick = () => {
  setLine([]);
  goTo(0);
};
byId("review").onclick = review;
byId("engine").onchange = ({ target }) => configure({ engine: target.value });
byId("level").onchange = ({ target }) => configure({ level: target.value });
byId("show-values").onchange = ({ target }) => configure({ showValues: target.checked });
byId("paste").onsubmit = reviewPasted;
onChange(draw);
