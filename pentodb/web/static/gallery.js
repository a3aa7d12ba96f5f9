// Every first move up to symmetry, with its refutations.

import { get } from "./api.js";
import { badge, byId, count, html, show } from "./dom.js";
import { thumbnail } from "./draw.js";
import { pieces } from "./pieces.js";

const RANKS = { win: 0, loss: 1, unknown: 2 };
const WITHOUT_REFUTATION = { win: "No refutation", loss: "Refutation not stored", unknown: "Not yet solved" };
let cards = [];

const link = (position, ...children) =>
  html("a", { href: `?${new URLSearchParams({ position })}` }, ...children);

function refutationList({ move, refutations, unknown_replies }) {
  const list = html("ul");
  const item = (reply) => html("li", {}, link(`${move} ${reply}`, html("code", {}, reply)));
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
    { class: "card", "data-value": value, "data-piece": move[0] },
    link(move, picture, html("code", {}, move)),
    html("div", {}, badge(value), html("span", { class: "quiet" }, count(replies, "reply", "replies"))),
    refutations.length ? refutationList(opening) : html("p", {}, WITHOUT_REFUTATION[value]),
  );
}

function filter() {
  const [value, piece] = [byId("opening-value").value, byId("opening-piece").value];
  const shown = cards.filter(
    ({ dataset }) => (!value || dataset.value === value) && (!piece || dataset.piece === piece),
  );
  show(byId("gallery"), ...shown);
  byId("openings-shown").textContent = value || piece ? `${shown.length} shown` : "";
}

function summary(openings) {
  const having = (wanted) => openings.filter(({ value }) => value === wanted).length;
  const parts = [`${count(openings.length, "first move")}, up to symmetry.`];
  if (having("unknown") < openings.length) {
    parts.push(`The first player wins with ${having("win")} of them and loses with ${having("loss")}.`);
  }
  if (having("unknown")) {
    parts.push(`${count(having("unknown"), "is", "are")} unknown: “pentodb build --ply 2” values them all.`);
  }
  if (having("loss")) parts.push("A dashed piece is a refutation: a reply that wins.");
  return parts.join(" ");
}

export async function showGallery() {
  if (!cards.length) byId("openings-summary").textContent = "Loading…";
  const openings = await get("api/openings");
  openings.sort(
    (a, b) =>
      RANKS[a.value] - RANKS[b.value] ||
      Boolean(a.unknown_replies) - Boolean(b.unknown_replies) ||
      a.refutations.length - b.refutations.length ||
      a.replies - b.replies,
  );
  cards = openings.map(card);
  byId("openings-summary").textContent = summary(openings);
  filter();
}

byId("opening-piece").append(...pieces.map(({ letter }) => html("option", {}, letter)));
byId("opening-value").onchange = byId("opening-piece").onchange = filter;
