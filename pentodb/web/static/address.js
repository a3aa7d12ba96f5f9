// Keeps the address and the history in step with the game.

import { rules } from "./api.js";
import { forgetWarnings, warn } from "./failures.js";
import { game, onChange, update, withLine } from "./game.js";
import { pieces, setup } from "./pieces.js";
import { forgetPaste } from "./reading.js";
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

// Each history entry stores its moves, so Back and Forward need no answer from the server.
function lineOfEntry(query) {
  const kept = history.state;
  if (kept?.rules === rules && !kept.unread) {
    const { line, ply, rival, bestFrom = null, paused = false } = kept;
    return { ...withLine(line, ply), rival, bestFrom, paused };
  }
  const unread = { position: query.get("position") ?? "", next: query.get("next") ?? "" };
  return { ...withLine([]), unread: unread.position || unread.next ? unread : null };
}

function readEntry(parameters) {
  const query = new URLSearchParams(location.search);
  const chosen = parameters.map(([name, key, values]) => [key, values.get(query.get(name)) ?? [...values.values()][0]]);
  const view = VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];
  return { ...lineOfEntry(query), ...Object.fromEntries(chosen), view };
}

export function openAddress() {
  const query = new URLSearchParams(location.search);
  update(readEntry(PARAMETERS));
  for (const [name, , values] of PARAMETERS) {
    const word = query.get(name);
    if (word && !values.has(word)) warn(`Left out of the address: “${name}=${word}” is not one of the choices.`);
  }
}

// Back and Forward change the game and the view. The settings stay as the user last chose them.
function travel() {
  const entry = readEntry(OF_THE_GAME);
  if (String(entry.line) === String(game.line) && !entry.unread) entry.reviewed = game.reviewed;
  // An engine that was switched on later would reply at once, and so overwrite the entry.
  entry.paused ||= game.engine !== (new URLSearchParams(location.search).get("engine") ?? "");
  forgetPaste();
  forgetWarnings();
  update(entry);
}

// A plain click on this link applies `changes` without a reload. Opening it in a new tab works as usual.
export function stepOnClick(element, changes) {
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    update(changes, { step: true });
    scrollTo(0, 0);
  });
  return element;
}

onChange(({ step }) => {
  const { line, ply, rival, bestFrom, paused, unread } = game;
  const address = addressWith();
  const moved = address !== location.pathname + location.search + location.hash;
  const kept = { rules, line, ply, rival, bestFrom, paused, unread };
  history[step && moved ? "pushState" : "replaceState"](kept, "", address);
  if (step) forgetWarnings();
});
addEventListener("popstate", travel);
