// The statistics, as tables with a bar in each row.

import { lookUp } from "./api.js";
import { byId, html, number, show } from "./dom.js";
import { pieceOf, pieces, setup } from "./pieces.js";
import { keepFresh } from "./tables.js";
import { byOutcome, inPlies, SIGNS, VALUES, WORDS } from "./values.js";

const HEADINGS = { win: "Wins", draw: "Draws", loss: "Losses", unknown: "Unknown" };
const PROVED = VALUES.filter((value) => value !== "unknown");

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

const figure = (value, label) =>
  html("div", { class: "card" }, html("b", {}, value), html("span", { class: "quiet" }, label));

function bar(counts, length) {
  const parts = Object.entries(counts).map(([value, n]) => {
    const part = html("i", { class: value, title: `${SIGNS[value]} ${number(n)}` });
    part.style.flex = `${n} 0 0`;
    return n > 0 && part;
  });
  const whole = html("div", { class: "bar" }, ...parts);
  whole.style.width = `${100 * length}%`;
  return whole;
}

const card = (title, note, table) =>
  html(
    "figure",
    { class: "card" },
    html("figcaption", {}, html("h2", {}, title), html("p", { class: "quiet" }, note)),
    table,
  );

// Each row is a label and its counts by value. `scale` turns a row's total into its bar's length.
function chart(title, note, heading, rows, scale) {
  if (!rows.length) return card(title, note);
  const total = (counts) => Object.values(counts).reduce((a, b) => a + b);
  const longest = Math.max(...rows.map(([, counts]) => scale(total(counts))));
  const keys = Object.keys(rows[0][1]).map((value) =>
    html("th", {}, html("i", { class: `key ${value}` }), HEADINGS[value]),
  );
  const drawRow = ([label, counts]) =>
    html(
      "tr",
      {},
      html("th", {}, label),
      html("td", {}, bar(counts, scale(total(counts)) / longest)),
      ...Object.values(counts).map((n) => html("td", {}, number(n))),
    );
  const head = html("thead", {}, html("tr", {}, html("th", {}, heading), html("td"), ...keys));
  const table = html("table", {}, head, html("tbody", {}, ...rows.map(drawRow)));
  return card(title, note, table);
}

// Each group is a heading, if any, and how many there are of each {value, plies_left}.
function lengthChart(title, note, groups) {
  const drawGroup = ([heading, counts]) => {
    const most = Math.max(...counts.map(({ n }) => n));
    const drawRow = ({ value, plies_left: plies, n }) =>
      html(
        "tr",
        {},
        html("th", {}, WORDS[value] + inPlies(plies)),
        html("td", {}, bar({ [value]: n }, n / most)),
        html("td", {}, number(n)),
      );
    const head = heading && html("tr", {}, html("th", { colspan: 3, scope: "rowgroup" }, heading));
    return html("tbody", {}, head, ...counts.sort(byOutcome).map(drawRow));
  };
  const filled = groups.filter(([, counts]) => counts.length);
  return filled.length > 0 && card(title, note, html("table", { class: "lengths" }, ...filled.map(drawGroup)));
}

function plyLengths(title, plies) {
  // Who makes the last move wins, or in misère loses.
  const counted = (n, left) => ({ value: left % 2 === +setup.misere ? "loss" : "win", plies_left: left, n });
  const groups = plies.map(({ ply, lengths }) => [
    `Ply ${ply}`,
    lengths.map(counted).filter(({ n, plies_left: left }) => n && left),
  ]);
  return lengthChart(title, "The length of best play, where it is known.", groups);
}

function openingLengths(openings) {
  const byLength = Map.groupBy(openings.filter((opening) => opening.plies_left), (opening) => opening.plies_left);
  const counts = [...byLength.values()].map((alike) => ({ ...alike[0], n: alike.length }));
  return lengthChart("Openings by length", "For the first player, the opening included.", [["", counts]]);
}

function plyChart(title, plies) {
  const rows = plies.map(({ ply, wins, draws, losses }) => [
    `${ply}`,
    { win: wins, ...(setup.draws && { draw: draws }), loss: losses },
  ]);
  const note = rows.length
    ? "A bar's length is its total on a log scale; its parts are in proportion."
    : "Empty so far. What the explorer proves is stored here.";
  return chart(title, note, "Ply", rows, (total) => Math.log(1 + total));
}

function openingChart(openings) {
  const values = openings.some(({ value }) => value === "unknown") ? [...PROVED, "unknown"] : PROVED;
  const byPiece = Map.groupBy(openings, ({ move }) => pieceOf(move).letter);
  const rows = pieces.flatMap(({ letter }) => {
    const own = byPiece.get(letter) ?? [];
    const counts = values.map((value) => [value, own.filter((o) => o.value === value).length]);
    return own.length ? [[letter, Object.fromEntries(counts)]] : [];
  });
  return chart("Openings by piece", "For the first player.", "Piece", rows, (total) => total);
}

keepFresh("statistics", async (signal) => {
  const [{ positions, bytes, nodes, plies, book }, openings] = await Promise.all(
    ["api/stats", "api/openings"].map((route) => lookUp(route, {}, signal)),
  );
  show(
    byId("figures"),
    figure(number(positions), "positions in the database"),
    figure(size(bytes), "on disk"),
    figure(number(nodes), "positions searched for them"),
    figure(number(book?.positions ?? 0), "positions in the book"),
  );
  const stored = [
    plyChart("Database by ply", plies),
    book && plyChart("Book by ply", book.plies),
    plyLengths("Database by length", plies),
    book && plyLengths("Book by length", book.plies),
  ];
  const first = [openingLengths(openings), openingChart(openings)];
  show(byId("charts"), html("div", {}, ...stored), html("div", {}, ...first));
});
