// The list of legal moves, best first.

import { heldPiece, playShown, pointAt, putBack } from "./aim.js";
import { byId, count, html, number, setText, show, showKeyed } from "./dom.js";
import { thumbnail } from "./draw.js";
import { arrowsMoveIn } from "./focus.js";
import { game, played } from "./game.js";
import { busy, enquiry, known, movesWith } from "./known.js";
import { device, ignoreEchoOf } from "./presses.js";
import { onDraw, redraw } from "./redraw.js";
import { badge, byOutcome, valueBadge, VALUES } from "./values.js";

const PAGE = 60;
const TALLY_WORDS = { win: "win", draw: "draw", unknown: "unknown", loss: "lose" };
// A new list waits this long for the search to end. Most do, so the list appears in its final order.
const GRACE_MS = 500;

const list = byId("moves");

let subject = null; // the position, piece and setting that the list is for
let order = []; // its moves, as they were when it was last sorted
let limit = PAGE;
let graceDue = false; // that wait happens once for each position
let grace = null;
let underMouse = false;

const byName = (a, b) => (a.move < b.move ? -1 : 1);
const byMerit = (a, b) => byOutcome(a, b) || a.replies - b.replies || byName(a, b);
const moveAt = (element) => element.closest("#moves li")?.dataset.move ?? null;

export const focusMoves = () => (list.querySelector("button") ?? list).focus();

// The order is cached: there may be tens of thousands of moves, and every mouse movement redraws.
let sorted = {};
function inOrder(entries) {
  const comparison = game.showValues ? byMerit : byName;
  if (sorted.entries !== entries || sorted.comparison !== comparison) {
    sorted = { entries, comparison, moves: entries.toSorted(comparison).map(({ move }) => move) };
  }
  return sorted.moves;
}

// Whether the user may be about to pick a row. A finger does not hover, so on a touch screen any
// visible list counts.
function withinReach() {
  if (list.contains(document.activeElement) || underMouse) return true;
  const { top, bottom } = list.getBoundingClientRect();
  return ["touch", "pen"].includes(device) && top < innerHeight && bottom > 0;
}

function begin(newSubject) {
  [subject, order, limit] = [newSubject, [], PAGE];
  byId("moves-scroll").scrollTop = 0;
  clearTimeout(grace);
  grace = null;
  if (!graceDue || !known.answer) return;
  graceDue = false;
  grace = setTimeout(() => {
    grace = null;
    redraw();
  }, GRACE_MS);
}

// Few replies are a sign of a winning move, so they are hidden with the values.
function makeRow({ move, replies }) {
  const button = html(
    "button",
    {},
    thumbnail([...played().map((earlier) => [earlier, "faded"]), [move, ""]]),
    html("code", {}, move),
    game.showValues && html("span", { class: "quiet" }, count(replies, "reply", "replies")),
    html("span", { class: "value" }),
  );
  return html("li", { "data-move": move }, button);
}

function drawRows(entries) {
  const hadFocus = device === "keyboard" && list.contains(document.activeElement);
  showKeyed(list, entries.map((entry) => [`${subject} ${entry.move}`, () => makeRow(entry)]));
  list.querySelectorAll(".value").forEach((slot, index) => {
    const entry = entries[index];
    showKeyed(slot, game.showValues ? [[`${entry.value} ${entry.plies_left}`, () => valueBadge(entry)]] : []);
  });
  if (hadFocus && !moveAt(document.activeElement)) {
    (list.querySelector("button") ?? list).focus({ preventScroll: true });
  }
}

function drawTally(moves) {
  const badges = VALUES.map((value) => {
    const having = game.showValues && moves[value].length;
    return having && badge(value, `${number(having)} ${TALLY_WORDS[value]}`);
  });
  show(byId("tally"), ...badges);
}

function whyEmpty() {
  if (!known.answer) return enquiry.failure ? "The moves could not be loaded." : "Loading…";
  if (busy() === "searching") return "Searching…";
  return known.moves.size ? "This piece fits nowhere." : "There is no legal move.";
}

onDraw(() => {
  const piece = heldPiece();
  const newSubject = `${Boolean(known.answer)} ${played()} ${piece?.letter} ${game.showValues}`;
  graceDue ||= !known.answer;
  if (subject !== newSubject) begin(newSubject);
  const moves = movesWith(piece);
  const best = inOrder(moves.all);
  const waiting = !order.length && grace && busy() === "searching";
  if (!waiting && (!order.length || !withinReach())) order = best;

  drawTally(moves);
  drawRows(order.slice(0, limit).map((move) => known.moves.get(move)));
  setText(byId("moves-title"), piece ? `${piece.letter} moves` : "Moves");
  setText(byId("moves-note"), order.length ? "" : whyEmpty());
  setText(byId("more-moves"), `Show more (${number(order.length - limit)} left)`);
  byId("more-moves").hidden = order.length <= limit;
  byId("about-lengths").hidden = !game.showValues;
  byId("skip").hidden = game.view !== "explore";
  byId("all-pieces").hidden = !piece;
  byId("sort-moves").hidden = order === best || order.every((move, index) => move === best[index]);
});

// A row is pointed at only when the mouse moves or presses, not when it appears under a still mouse.
for (const type of ["pointermove", "pointerdown"]) {
  list.addEventListener(type, ({ pointerType, target }) => pointerType === "mouse" && pointAt(moveAt(target)));
}
list.addEventListener("pointerenter", ({ pointerType }) => (underMouse = pointerType === "mouse"));
list.addEventListener("pointerleave", ({ pointerType }) => {
  if (pointerType !== "mouse") return;
  underMouse = false;
  pointAt(moveAt(document.activeElement));
  if (!byId("sort-moves").hidden) redraw();
});
list.addEventListener("focusin", ({ target }) => pointAt(moveAt(target)));
list.addEventListener("focusout", () => pointAt(null));
list.addEventListener("click", (event) => {
  const move = moveAt(event.target);
  if (!move || event.detail > 1) return;
  ignoreEchoOf(event);
  pointAt(move);
  playShown();
  if (device !== "keyboard") byId("table").scrollIntoView({ block: "nearest" });
});

arrowsMoveIn(list, { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 });
byId("skip").onclick = focusMoves;
byId("tally").classList.toggle("long", VALUES.length > 3);
byId("all-pieces").onclick = putBack;
byId("sort-moves").onclick = () => {
  [order, grace] = [[], null];
  redraw();
};
byId("more-moves").onclick = () => {
  limit += 4 * PAGE;
  redraw();
};
