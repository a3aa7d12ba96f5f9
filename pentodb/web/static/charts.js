// The statistics, as tables with a bar in each row.

import { lookUp } from "./api.js";
import { byId, html, number, show } from "./dom.js";
import { pieceOf, pieces, setup } from "./pieces.js";
import { buildCommand, HANDS } from "./rules.js";
import { keepFresh } from "./views.js";
import { byOutcome, inPlies, SIGNS, VALUES, WORDS } from "./values.js";

const HEADINGS = { win: "Wins", draw: "Draws", loss: "Losses", unknown: "Unknown" };
const PROVED = VALUES.filter((value) => value !== "unknown");
const BIASED =
  "A ply marked biased is not known to be whole, so its shares are no fair sample: an unfinished build adds mostly wins.";

const isWhole = ({ complete }) => complete;

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

// Never rounds to 0% or 100%.
const percent = (share) => (share < 0.001 ? "under 0.1%" : share > 0.999 ? "over 99.9%" : `${(100 * share).toFixed(1)}%`);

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

// Each row is a label, its counts by value, and whether they are biased.
// `scale` turns a row's total into its bar's length.
function chart(title, note, heading, rows, scale) {
  if (!rows.length) return card(title, note);
  const total = (counts) => Object.values(counts).reduce((a, b) => a + b);
  const longest = Math.max(...rows.map(([, counts]) => scale(total(counts))));
  const keys = Object.keys(rows[0][1]).map((value) =>
    html("th", {}, html("i", { class: `key ${value}` }), HEADINGS[value]),
  );
  const drawRow = ([label, counts, biased]) =>
    html(
      "tr",
      { class: biased ? "biased" : undefined },
      html("th", {}, label, biased && html("span", { class: "quiet" }, " biased")),
      html("td", {}, bar(counts, scale(total(counts)) / longest)),
      ...Object.values(counts).map((n) => html("td", {}, number(n))),
    );
  const head = html("thead", {}, html("tr", {}, html("th", {}, heading), html("td"), ...keys));
  const table = html("table", {}, head, html("tbody", {}, ...rows.map(drawRow)));
  return card(title, note, table);
}

function lengthLabel({ value, plies_left: plies }) {
  if (value === "unknown") return "Length unknown";
  return plies === 0 ? `Game over, ${value === "win" ? "won" : "lost"}` : WORDS[value] + inPlies(plies);
}

// The rows for `total` positions. `counts`, each {value, plies_left, n}, covers the draws and the known
// lengths; the rest are shown as unknown.
function lengthGroup(heading, counts, total, coverage = "") {
  const sum = (entries) => entries.reduce((soFar, { n }) => soFar + n, 0);
  const decided = total - sum(counts.filter(({ value }) => value === "draw"));
  const unknown = { value: "unknown", n: total - sum(counts) };
  const rows = [...counts.toSorted(byOutcome), unknown].filter(({ n }) => n);
  const most = Math.max(...rows.map(({ n }) => n));
  const drawRow = (row) =>
    html(
      "tr",
      {},
      html("th", {}, lengthLabel(row)),
      html("td", {}, bar({ [row.value]: row.n }, row.n / most)),
      html("td", {}, number(row.n)),
    );
  const measured = decided - unknown.n;
  const share = measured && unknown.n ? ` (${percent(measured / decided)})` : "";
  const known = decided && `lengths for ${number(measured)} of ${number(decided)}${share}`;
  const note = html("span", { class: "quiet" }, ` ${[known, coverage].filter(Boolean).join("; ")}`);
  const head = html("tr", {}, html("th", { colspan: 3, scope: "rowgroup" }, heading, note));
  return html("tbody", {}, head, ...rows.map(drawRow));
}

const lengthChart = (title, note, groups) =>
  groups.length > 0 && card(title, note, html("table", { class: "lengths" }, ...groups));

// How much of the ply is stored, unless that is all of it.
function storedShare(entry) {
  if (isWhole(entry)) return "";
  if (entry.coverage === null) return "part of the ply is stored";
  return `${percent(entry.coverage)} of the ply is stored${entry.estimated ? ", by an estimate" : ""}`;
}

function plyLengths(title, plies) {
  // Whoever makes the last move wins, or in misère loses.
  const counted = (n, left) => ({ value: left % 2 === +setup.misere ? "loss" : "win", plies_left: left, n });
  const groups = plies.map((entry) => {
    const { ply, wins, draws, losses, lengths } = entry;
    const counts = [...lengths.map(counted), { value: "draw", n: draws }];
    return lengthGroup(`Ply ${ply}`, counts, wins + draws + losses, storedShare(entry));
  });
  return lengthChart(title, "The length of best play.", groups);
}

function openingLengths(openings) {
  const measured = openings.filter(({ value, plies_left: plies }) => plies || value === "draw");
  const byLength = Map.groupBy(measured, (opening) => opening.plies_left);
  const counts = [...byLength.values()].map((alike) => ({ ...alike[0], n: alike.length }));
  const groups = openings.length ? [lengthGroup("First moves", counts, openings.length)] : [];
  return lengthChart("Openings by length", "For the first player, the opening included.", groups);
}

function plyChart(title, plies, lead = "") {
  const rows = plies.map((entry) => [
    `${entry.ply}`,
    { win: entry.wins, ...(setup.draws && { draw: entry.draws }), loss: entry.losses },
    !isWhole(entry),
  ]);
  const note = rows.length
    ? `${lead}A bar's length is its total on a log scale; its parts are in proportion.`
    : "Empty so far. What the explorer proves is stored here.";
  return chart(title, plies.every(isWhole) ? note : `${note} ${BIASED}`, "Ply", rows, (total) => Math.log(1 + total));
}

function tableChart(title, tables) {
  const plies = tables.map((table) => ({ ...table, complete: table.known === table.positions }));
  const share = ({ ply, known, positions }) => `Ply ${ply} is ${percent(known / positions)} known. `;
  const shares = plies.filter(({ complete }) => !complete).map(share);
  return plies.length > 0 && plyChart(title, plies, shares.join(""));
}

function openingChart(openings) {
  const values = openings.some(({ value }) => value === "unknown") ? [...PROVED, "unknown"] : PROVED;
  const byPiece = Map.groupBy(openings, ({ move }) => pieceOf(move).letter);
  const rows = pieces.flatMap(({ letter }) => {
    const own = byPiece.get(letter) ?? [];
    const counts = values.map((value) => [value, own.filter((o) => o.value === value).length]);
    return own.length ? [[letter, Object.fromEntries(counts)]] : [];
  });
  return chart("Openings by piece", `For the first player. ${HANDS}`, "Piece", rows, (total) => total);
}

byId("statistics-advice").textContent =
  `To prove lengths, press Lengths in Explore, or run ${buildCommand("--ply N --length")}. ` +
  "Early in a large game, such as at ply 1 on 8×8, Lengths takes minutes.";

keepFresh("statistics", async (signal) => {
  const [{ positions, bytes, nodes, plies, book, tables }, openings] = await Promise.all(
    ["api/stats", "api/openings"].map((route) => lookUp(route, {}, signal)),
  );
  show(
    byId("figures"),
    figure(number(positions), "positions in the database"),
    figure(size(bytes), "on disk"),
    figure(number(nodes), "positions searched for them"),
    book && figure(number(book.positions), "positions in the book"),
  );
  const stored = [
    plyChart("Database by ply", plies),
    tableChart("Tables by ply", tables.filter(({ source }) => source === "database")),
    book && plyChart("Book by ply", book.plies),
    tableChart("Shipped table", tables.filter(({ source }) => source === "book")),
    plyLengths("Database by length", plies),
    book && plyLengths("Book by length", book.plies),
  ];
  const first = [openingLengths(openings), openingChart(openings)];
  show(byId("charts"), html("div", {}, ...stored), html("div", {}, ...first));
});
