// Every first move up to symmetry, with its refutations.

import { addressWith, stepOnClick } from "./address.js";
import { lookUp } from "./api.js";
import { badge, byId, count, html, setText, show, showKeyed } from "./dom.js";
import { thumbnail } from "./draw.js";
import { game, update, withLine } from "./game.js";
import { pieceOf, pieces, setup } from "./pieces.js";
import { onDraw } from "./redraw.js";
import { keepFresh } from "./tables.js";

const RANKS = { win: 0, loss: 1, unknown: 2 };
const WITHOUT_REFUTATION = { win: "No refutation", loss: "Refutation not stored", unknown: "Not yet solved" };

let openings = [];

function link(line, ...children) {
  const changes = { ...withLine(line), view: "explore" };
  return stepOnClick(html("a", { href: addressWith(changes) }, ...children), changes);
}

function refutationList({ move, refutations, unknown_replies }) {
  const list = html("ul");
  const item = (reply) => html("li", {}, link([move, reply], html("code", {}, reply)));
  return html(
    "details",
    { ontoggle: () => show(list, ...refutations.map(item)) },
    html("summary", {}, count(refutations.length, "refutation"), unknown_replies > 0 && " so far"),
    list,
  );
}

function card(opening) {
  const { move, value, replies, refutations } = opening;
  const picture = thumbnail([[move, ""], ...refutations.slice(0, 1).map((reply) => [reply, "ghost"])]);
  return html(
    "li",
    { class: "card", "data-value": value, "data-piece": pieceOf(move).letter },
    link([move], picture, html("code", {}, move)),
    html("div", {}, badge(value), html("span", { class: "quiet" }, count(replies, "reply", "replies"))),
    refutations.length ? refutationList(opening) : html("p", {}, WITHOUT_REFUTATION[value]),
  );
}

function summary() {
  const having = (wanted) => openings.filter(({ value }) => value === wanted).length;
  const parts = [`${count(openings.length, "first move")}, up to symmetry.`];
  if (having("unknown") < openings.length) {
    parts.push(`The first player wins with ${having("win")} of them and loses with ${having("loss")}.`);
  }
  if (having("unknown")) {
    const command = `pentodb build --ply 2 ${setup.flags}`.trim();
    parts.push(`${count(having("unknown"), "is", "are")} unknown: “${command}” values them all.`);
  }
  if (having("loss")) parts.push("A dashed piece is a refutation: a reply that wins.");
  return parts.join(" ");
}

keepFresh("openings", async (signal) => {
  openings = (await lookUp("api/openings", {}, signal)).sort(
    (a, b) =>
      RANKS[a.value] - RANKS[b.value] ||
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
  showKeyed(byId("gallery"), shown.map((opening) => [settings + JSON.stringify(opening), () => card(opening)]));
  setText(byId("openings-summary"), summary());
  setText(byId("openings-shown"), openingValue || openingPiece ? `${shown.length} shown` : "");
  byId("opening-value").value = openingValue;
  byId("opening-piece").value = openingPiece;
});

byId("opening-piece").append(...pieces.map(({ letter }) => html("option", {}, letter)));
byId("opening-value").onchange = ({ target }) => update({ openingValue: target.value });
byId("opening-piece").onchange = ({ target }) => update({ openingPiece: target.value });
