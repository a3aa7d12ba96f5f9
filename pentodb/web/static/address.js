// Keeps the address and the history in step with the game.

import { rules } from "./api.js";
import { game, onChange, update, withLine } from "./game.js";
import { pieces, setup } from "./pieces.js";
import { forgetPaste } from "./reading.js";
import { VALUES } from "./values.js";

export const VIEWS = ["explore", "openings", "statistics"];

// Each setting's parameter, its key in `game`, and its values by their words. The first is the default.
const named = (words) => new Map(words.map((word) => [word, word]));
const SETTINGS = [
  ["engine", "engine", named(["", "first", "second"])],
  ["level", "level", named(setup.levels)],
  ["values", "showValues", new Map([["", true], ["hidden", false]])],
  ["order", "inOrder", new Map([["", true], ["unknown", false]])],
  ["review", "reviewed", new Map([["", false], ["on", true]])],
  ["value", "openingValue", named(["", ...VALUES])],
  ["piece", "openingPiece", named(["", ...pieces.map(({ letter }) => letter)])],
];

// The address of the page as it would be after `changes`.
export function addressWith(changes = {}) {
  const state = { ...game, ...changes };
  const { line, ply, unread, view } = state;
  const texts = unread ?? { position: line.slice(0, ply).join(" "), next: line.slice(ply).join(" ") };
  const query = new URLSearchParams(Object.entries(texts).filter(([, text]) => text));
  for (const [name, key, values] of SETTINGS) {
    const [word] = [...values].slice(1).find(([, value]) => value === state[key]) ?? [];
    if (word) query.set(name, word);
  }
  const search = query.toString().replaceAll("%3A", ":");
  return `${location.pathname}${search && `?${search}`}${view === VIEWS[0] ? "" : `#${view}`}`;
}

// An entry keeps its line ready, so Back and Forward wait for no answer and none can come late.
function lineOfEntry(query) {
  const kept = history.state;
  if (kept?.rules === rules && !kept.unread) {
    return { ...withLine(kept.line, kept.ply), rival: kept.rival, bestFrom: kept.bestFrom ?? null };
  }
  const unread = { position: query.get("position") ?? "", next: query.get("next") ?? "" };
  return { ...withLine([]), unread: unread.position || unread.next ? unread : null };
}

export function followAddress() {
  const query = new URLSearchParams(location.search);
  const settings = SETTINGS.map(([name, key, values]) => [
    key,
    values.get(query.get(name)) ?? [...values.values()][0],
  ]);
  const view = VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];
  forgetPaste();
  update({ ...lineOfEntry(query), ...Object.fromEntries(settings), view });
}

// Makes a link of `element` that takes its step within the page, unless it is opened elsewhere.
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
  const { line, ply, rival, bestFrom, unread } = game;
  const address = addressWith();
  const moved = address !== location.pathname + location.search + location.hash;
  history[step && moved ? "pushState" : "replaceState"]({ rules, line, ply, rival, bestFrom, unread }, "", address);
});
addEventListener("popstate", followAddress);
