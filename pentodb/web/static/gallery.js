// Every first move up to symmetry, with its refutations.

import { addressWith, stepOnClick } from "./address.js";
import { lookUp } from "./api.js";
import { byId, count, html, number, setText, show, showKeyed } from "./dom.js";
import { thumbnail } from "./draw.js";
import { game, update, withLine } from "./game.js";
import { isInHandAt, pieceOf, pieces, setup } from "./pieces.js";
import { onDraw, redraw } from "./redraw.js";
import { buildCommand, HANDS } from "./rules.js";
import { keepFresh } from "./views.js";
import { byOutcome, valueBadge, VALUES, WORDS } from "./values.js";

const PAGE = 300;
const WITHOUT_REFUTATION = { loss: "Refutation not stored", unknown: "Not yet solved" };

let openings = [];
let effort = null;
let limit = PAGE;

function link(line, ...children) {
  const changes = { ...withLine(line), view: "explore" };
  return stepOnClick(html("a", { href: addressWith(changes) }, ...children), changes);
}

function refutationList({ move, refutations, refutation_plies: plies, unknown_replies }) {
  const list = html("ul");
  const item = (reply, index) => {
    const length = html("span", { class: "quiet" }, plies[index] ? count(plies[index], "ply", "plies") : "? plies");
    return html("li", {}, link([move, reply], html("code", {}, reply), length));
  };
  return html(
    "details",
    { ontoggle: () => show(list, ...refutations.map(item)) },
    html("summary", {}, count(refutations.length, "refutation"), unknown_replies > 0 && " so far"),
    list,
  );
}

function card(opening) {
  const { move, value, replies, refutations } = opening;
  const note = replies ? (WITHOUT_REFUTATION[value] ?? "No refutation") : "It ends the game";
  const picture = thumbnail([[move, ""], ...refutations.slice(0, 1).map((reply) => [reply, "ghost"])]);
  return html(
    "li",
    { class: "card", "data-value": value, "data-piece": pieceOf(move).letter },
    link([move], picture, html("code", {}, move)),
    html("div", {}, valueBadge(opening), html("span", { class: "quiet" }, count(replies, "reply", "replies"))),
    refutations.length ? refutationList(opening) : html("p", {}, note),
  );
}

function summary() {
  const having = (wanted) => openings.filter(({ value }) => value === wanted).length;
  const parts = [`${count(openings.length, "first move")}, up to symmetry.`];
  if (having("unknown") < openings.length) {
    const [wins, draws, losses] = ["win", "draw", "loss"].map((value) => number(having(value)));
    const drawing = setup.draws ? `, draws with ${draws}` : "";
    parts.push(`The first player wins with ${wins} of them${drawing} and loses with ${losses}.`);
  }
  if (having("unknown") && effort === "too_large") {
    parts.push(`${count(having("unknown"), "is", "are")} unknown: this game is too large to solve from the start.`);
  } else if (having("unknown")) {
    parts.push(`${count(having("unknown"), "is", "are")} unknown: ${buildCommand("--ply 2")} values them all.`);
  }
  if (openings.some(({ refutations }) => refutations.length)) {
    parts.push("A dashed piece is a refutation, or reply that wins: the quickest known. Lengths count the whole game.");
  }
  const unmeasured = ({ value, plies_left: plies, refutation_plies: others }) =>
    (["win", "loss"].includes(value) && !plies) || others.includes(null);
  if (openings.some(unmeasured)) parts.push("Where one is missing, open the move and press Lengths.");
  return [...parts, HANDS].join(" ").trim();
}

function filterNote(shown) {
  const { openingValue, openingPiece: name } = game;
  if (shown) return openingValue || name ? `${number(shown)} shown` : "";
  if (!openings.length) return "No piece fits on the empty board.";
  const piece = pieces.find(({ letter }) => letter === name);
  if (piece && !isInHandAt(0, piece)) return `${name} is the second player's piece, so it opens no game.`;
  if (piece && !openings.some(({ move }) => pieceOf(move) === piece)) return `${name} fits nowhere on this board.`;
  const having = openingValue === "unknown" ? "is unknown" : `is known to be a ${openingValue}`;
  return `No opening${name && ` with ${name}`} ${having}.`;
}

keepFresh("openings", async (signal) => {
  [openings, { effort }] = await Promise.all([
    lookUp("api/openings", { length: true }, signal),
    lookUp("api/effort", {}, signal),
  ]);
  openings.sort(
    (a, b) =>
      (a.value === "unknown") - (b.value === "unknown") ||
      byOutcome(a, b) ||
      Boolean(a.unknown_replies) - Boolean(b.unknown_replies) ||
      a.refutations.length - b.refutations.length ||
      a.replies - b.replies,
  );
});

onDraw(() => {
  if (game.view !== "openings") return;
  const { openingValue, openingPiece } = game;
  const shown = openings.filter(
    ({ move, value }) =>
      (!openingValue || value === openingValue) && (!openingPiece || pieceOf(move).letter === openingPiece),
  );
  // A card's links carry the settings, so it is made again when they change.
  const settings = addressWith(withLine([]));
  const cards = shown.slice(0, limit).map((opening) => [settings + JSON.stringify(opening), () => card(opening)]);
  showKeyed(byId("gallery"), cards);
  setText(byId("more-openings"), `Show more (${number(shown.length - limit)} left)`);
  byId("more-openings").hidden = shown.length <= limit;
  setText(byId("openings-summary"), summary());
  setText(byId("openings-shown"), filterNote(shown.length));
  byId("opening-value").value = openingValue;
  byId("opening-piece").value = openingPiece;
});

byId("opening-value").append(...VALUES.map((value) => html("option", { value }, WORDS[value].toLowerCase())));
byId("opening-piece").append(
  // An address may name a piece of the second player's. The menu then shows it, but never offers it.
  ...pieces.map((piece) => Object.assign(html("option", {}, piece.letter), { hidden: !isInHandAt(0, piece) })),
);
byId("more-openings").onclick = () => {
  limit += PAGE;
  redraw();
};
byId("opening-value").onchange = ({ target }) => update({ openingValue: target.value });
byId("opening-piece").onchange = ({ target }) => update({ openingPiece: target.value });
