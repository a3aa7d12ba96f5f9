// How a value, with its length if that is known, is worded and ranked.

import { count, html } from "./dom.js";
import { setup } from "./pieces.js";

// The values that these rules allow, best first.
export const VALUES = ["win", "draw", "unknown", "loss"].filter((value) => value !== "draw" || setup.draws);

// A value always has a sign and a word beside its colour.
export const SIGNS = { win: "✓", draw: "=", unknown: "?", loss: "✗" };
export const WORDS = { win: "Wins", draw: "Draws", unknown: "Unknown", loss: "Loses" };

const LONGER_THAN_ANY_GAME = 100;

export const inPlies = (plies) => (plies ? ` in ${count(plies, "ply", "plies")}` : "");

export const badge = (value, text = WORDS[value]) =>
  html("span", { class: `badge ${value}` }, `${SIGNS[value]} ${text}`);

export const valueBadge = ({ value, plies_left: plies }) => badge(value, WORDS[value] + inPlies(plies));

const lasts = (entry) => entry.plies_left ?? LONGER_THAN_ANY_GAME;

// The quickest win first, and the quickest loss last.
export const byOutcome = (a, b) =>
  VALUES.indexOf(a.value) - VALUES.indexOf(b.value) || (lasts(a) - lasts(b)) * (a.value === "loss" ? -1 : 1);
