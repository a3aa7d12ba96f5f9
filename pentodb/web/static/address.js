// Keeps the address and the history in step with the game.

import { rules } from "./api.js";
import { forgetNotices, notify } from "./failures.js";
import { game, onChange, setByUser, update, withLine } from "./game.js";
import { pieces, setup } from "./pieces.js";
import { VALUES } from "./values.js";

export const VIEWS = ["explore", "openings", "statistics"];

// Each parameter's name, its key in `game`, and a map from its text to its value. The first is the default.
const named = (words) => new Map(words.map((word) => [word, word]));
const OF_THE_USER = [
  ["engine", "engine", named(["", "first", "second"])],
  ["level", "level", named(setup.levels)],
  ["values", "showValues", new Map([["", true], ["hidden", false]])],
  ["value", "openingValue", named(["", ...VALUES])],
  ["piece", "openingPiece", named(["", ...pieces.map(({ letter }) => letter)])],
];
const OF_THE_GAME = [
  ["order", "inOrder", new Map([["", true], ["unknown", false]])],
  ["review", "reviewed", named(["", "on", "anyway"])],
];
const PARAMETERS = [...OF_THE_USER, ...OF_THE_GAME];

// How far each view was scrolled when the user left it. The browser would restore that before the view shows.
const leftAt = new Map();
history.scrollRestoration = "manual";

// The address of the page as it would be after `changes`.
export function addressWith(changes = {}) {
  const state = { ...game, ...changes };
  const { line, ply, unread, view } = state;
  const texts = unread ?? { position: line.slice(0, ply).join(" "), next: line.slice(ply).join(" ") };
  const query = new URLSearchParams(Object.entries(texts).filter(([, text]) => text));
  for (const [name, key, values] of PARAMETERS) {
    const [word] = [...values].slice(1).find(([, value]) => value === state[key]) ?? [];
    if (word) query.set(name, word);
  }
  const search = query.toString().replaceAll("%3A", ":");
  return `${location.pathname}${search && `?${search}`}${view === VIEWS[0] ? "" : `#${view}`}`;
}

const choicesIn = (query, parameters) =>
  Object.fromEntries(parameters.map(([name, key, values]) => [key, values.get(query.get(name)) ?? [...values.values()][0]]));

// The game in an address's query, with its moves still as text.
export function gameIn(query) {
  const unread = { position: query.get("position") ?? "", next: query.get("next") ?? "" };
  return { ...withLine([]), ...choicesIn(query, OF_THE_GAME), unread: unread.position || unread.next ? unread : null };
}

// Each history entry stores its moves, so Back and Forward need no answer from the server.
function readEntry(query) {
  const view = VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];
  const kept = history.state;
  if (kept?.rules !== rules || kept.unread) return { ...gameIn(query), view };
  const { line, ply, rival, bestFrom, paused } = kept;
  return { ...gameIn(query), unread: null, line, ply, rival, bestFrom, paused, view };
}

export function openAddress() {
  const query = new URLSearchParams(location.search);
  update({ ...readEntry(query), ...choicesIn(query, OF_THE_USER), reviewClosed: Boolean(history.state?.reviewClosed) });
  for (const [name, , values] of PARAMETERS) {
    const word = query.get(name);
    if (word && !values.has(word)) notify(`Left out of the address: “${name}=${word}” is not one of the choices.`);
  }
}

// Back and Forward change the game and the view. The settings stay as the user last chose them.
function travel() {
  const query = new URLSearchParams(location.search);
  const entry = readEntry(query);
  if (game.reviewClosed) entry.reviewed = "";
  else if (String(entry.line) === String(game.line) && !entry.unread) entry.reviewed = game.reviewed;
  // An engine that was switched on later would reply at once, and so overwrite the entry.
  entry.paused ||= game.engine !== (query.get("engine") ?? "");
  leftAt.set(game.view, scrollY);
  setByUser(entry);
  queueMicrotask(() => scrollTo(0, leftAt.get(entry.view) ?? 0)); // after the redraw
}

// A plain click on this link applies `changes` without a reload. Opening it in a new tab works as usual.
export function stepOnClick(element, changes) {
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    leftAt.set(game.view, scrollY);
    update(changes, { step: true });
    scrollTo(0, 0);
  });
  return element;
}

onChange(({ step, byUser }) => {
  const { line, ply, rival, bestFrom, paused, unread, reviewClosed } = game;
  const address = addressWith();
  const moved = address !== location.pathname + location.search + location.hash;
  const kept = { rules, line, ply, rival, bestFrom, paused, unread, reviewClosed };
  history[step && moved ? "pushState" : "replaceState"](kept, "", address);
  if (byUser) forgetNotices();
});
addEventListener("popstate", travel);
