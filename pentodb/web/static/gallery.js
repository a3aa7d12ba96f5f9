// Every first move up to symmetry, with its refutations.

import { addressWith, stepOnClick } from "./address.js";
import { lookUp, searchFor } from "./api.js";
import { suggestion, withCommands } from "./commands.js";
import { byId, count, html, number, setText, showKeyed } from "./dom.js";
import { thumbnail } from "./draw.js";
import { inUse } from "./focus.js";
import { game, onChange, setByUser, withLine } from "./game.js";
import { isInHandAt, pieceOf, pieces, setup } from "./pieces.js";
import { onDraw, redraw } from "./redraw.js";
import { HANDS } from "./rules.js";
import { Task } from "./tasks.js";
import { keepFresh } from "./views.js";
import { byOutcome, valueBadge, VALUES, WORDS } from "./values.js";

const PAGE = 300;
const WITHOUT_REFUTATION = { loss: "Refutation not stored", unknown: "Not yet solved" };

const gallery = byId("gallery");
const finishing = new Task(); // the search for the rest of one opening's refutations
const unfolded = new Set(); // the moves whose refutations show

let openings = [];
let effort = null;
let limit = PAGE;
let shown = { filters: null, moves: [] };
let beingFinished = null;

// The ids let the focus find a card's parts after it is drawn again.
function link(line, ...children) {
  const changes = { ...withLine(line), view: "explore" };
  return stepOnClick(html("a", { id: `open-${line}`, href: addressWith(changes) }, ...children), changes);
}

function refutationList({ move, refutations, refutation_plies: plies, unknown_replies: unknown }) {
  const item = (reply, index) => {
    const length = plies[index] && html("span", { class: "quiet" }, count(plies[index], "ply", "plies"));
    return html("li", {}, link([move, reply], html("code", {}, reply), length));
  };
  const list = html("ul");
  // There may be hundreds for each card, so they are made only for a list that is about to show.
  const fill = () => list.children.length || list.append(...refutations.map(item));
  const title = html("summary", { id: `refutations-${move}`, onclick: fill }, count(refutations.length, "refutation"), unknown > 0 && " so far");
  const details = html("details", { ontoggle: () => unfolded[details.open ? "add" : "delete"](move) }, title, list);
  details.open = unfolded.has(move);
  if (details.open) fill();
  return details;
}

function finish(move) {
  if (finishing.running && move === beingFinished) return finishing.cancel();
  beingFinished = move;
  finishing.run(async (signal) => {
    await searchFor("api/analyze", { position: move }, signal);
    unfolded.add(move);
    await refresh();
  });
}

function card(opening) {
  const { move, value, replies, refutations, unknown_replies: unknown } = opening;
  const note = replies ? (WITHOUT_REFUTATION[value] ?? "No refutation") : "It ends the game";
  const picture = thumbnail([[move, ""], ...refutations.slice(0, 1).map((reply) => [reply, "ghost"])]);
  const canFinish = value === "loss" && unknown > 0 && effort !== "too_large";
  const title = `Search the ${count(unknown, "reply that has", "replies that have")} no value yet`;
  return html(
    "li",
    { id: `card-${move}`, class: "card", tabindex: -1, "data-value": value, "data-piece": pieceOf(move).letter },
    link([move], picture, html("code", {}, move)),
    html("div", {}, valueBadge(opening), html("span", { class: "quiet" }, count(replies, "reply", "replies"))),
    refutations.length ? refutationList(opening) : html("p", {}, note),
    canFinish && html("button", { id: `finish-${move}`, title, "data-move": move, onclick: () => finish(move) }),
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
  if (having("unknown")) {
    const why = effort === "too_large" ? ": this game is too large to solve from the start" : "";
    parts.push(`${count(having("unknown"), "is", "are")} unknown${why}.`);
  }
  if (openings.some(({ refutations }) => refutations.length)) {
    parts.push("A dashed piece is a refutation, or reply that wins: the quickest known.");
  }
  parts.push("A ply is one move by either player, and a length counts the plies of the whole game.", HANDS);
  if (having("unknown") && effort !== "too_large") parts.push(suggestion("To value every first move", "build --ply 2"));
  return parts.filter(Boolean).join(" ");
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

const refresh = keepFresh("openings", async (signal) => {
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

const cardInUse = () => inUse()?.closest("#gallery > li");

// While the user is at work in the gallery, its cards keep their places, whatever is proved meanwhile.
function chooseCards() {
  const { openingValue, openingPiece } = game;
  const filters = `${openingValue} ${openingPiece}`;
  if (filters === shown.filters && cardInUse()) return;
  const wanted = ({ move, value }) =>
    (!openingValue || value === openingValue) && (!openingPiece || pieceOf(move).letter === openingPiece);
  shown = { filters, moves: openings.filter(wanted).map(({ move }) => move) };
}

function drawCards() {
  const byMove = new Map(openings.map((opening) => [opening.move, opening]));
  // A card's links carry the settings, so it is made again when they change.
  const settings = addressWith(withLine([]));
  const keyed = (opening) => [settings + JSON.stringify(opening), () => card(opening)];
  showKeyed(gallery, shown.moves.slice(0, limit).map((move) => keyed(byMove.get(move))));
  for (const button of gallery.querySelectorAll("button")) {
    setText(button, finishing.running && button.dataset.move === beingFinished ? "Stop searching" : "Find the rest");
  }
}

onChange(() => game.view === "openings" || finishing.cancel());
onDraw(() => {
  if (game.view !== "openings") return;
  const { openingValue, openingPiece } = game;
  const top = () => cardInUse()?.getBoundingClientRect().top ?? 0;
  const before = top();
  chooseCards();
  drawCards();
  const [total, text] = [shown.moves.length, summary()];
  setText(byId("more-openings"), `Show more (${number(total - limit)} left)`);
  byId("more-openings").hidden = total <= limit;
  showKeyed(byId("openings-summary"), [[text, () => withCommands(text)]]);
  setText(byId("openings-shown"), filterNote(total));
  byId("opening-value").value = openingValue;
  byId("opening-piece").value = openingPiece;
  if (cardInUse()) scrollBy(0, top() - before); // what is above it may have grown or shrunk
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
byId("opening-value").onchange = ({ target }) => setByUser({ openingValue: target.value });
byId("opening-piece").onchange = ({ target }) => setByUser({ openingPiece: target.value });
