// The statistics, as tables with a bar in each row.

import { lookUp } from "./api.js";
import { suggestion, withCommands } from "./commands.js";
import { byId, count, html, number, show } from "./dom.js";
import { pieceOf, pieces, setup } from "./pieces.js";
import { HANDS } from "./rules.js";
import { keepFresh } from "./views.js";
import { byOutcome, inPlies, SIGNS, VALUES, WORDS } from "./values.js";

const HEADINGS = { win: "Wins", draw: "Draws", loss: "Losses", unknown: "Unknown" };
const PROVED = VALUES.filter((value) => value !== "unknown");
const PART =
  "A ply marked “part” holds only some of its positions, such as those that a proof needed, so its shares are not the whole ply's.";

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const sentences = (...parts) => parts.filter(Boolean).join(" ");
const isWhole = ({ complete }) => complete;
const lacksLengths = ({ wins, losses, lengths }) => sum(lengths) < wins + losses;

// Such as "Ply 2 is whole." or "Plies 0, 1 and 2 are whole."; or "", of no plies.
function ofPlies(entries, one, many) {
  const numbers = new Intl.ListFormat("en-GB").format(entries.map(({ ply }) => `${ply}`));
  return numbers && (entries.length > 1 ? `Plies ${numbers} ${many}.` : `Ply ${numbers} ${one}.`);
}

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
    html("figcaption", {}, html("h2", {}, title), html("p", { class: "quiet" }, withCommands(note))),
    table,
  );

// Each row is a label, its counts by value, and whether they are only a part.
// `scale` turns a row's total into its bar's length.
function chart(title, note, heading, rows, scale) {
  if (!rows.length) return card(title, note);
  const total = (counts) => sum(Object.values(counts));
  const longest = Math.max(...rows.map(([, counts]) => scale(total(counts))));
  const keys = Object.keys(rows[0][1]).map((value) =>
    html("th", {}, html("i", { class: `key ${value}` }), HEADINGS[value]),
  );
  const drawRow = ([label, counts, isPart]) =>
    html(
      "tr",
      { class: isPart ? "part" : undefined },
      html("th", {}, label, isPart && html("span", { class: "quiet" }, " part")),
      html("td", {}, bar(counts, scale(total(counts)) / longest)),
      ...Object.values(counts).map((n) => html("td", {}, number(n))),
    );
  const head = html("thead", {}, html("tr", {}, html("th", {}, heading), html("td"), ...keys));
  const table = html("table", {}, head, html("tbody", {}, ...rows.map(drawRow)));
  return card(title, note, table);
}

function lengthLabel({ value, plies_left: plies }) {
  if (value === "unknown") return "Length not stored";
  return plies === 0 ? `Game over, ${value === "win" ? "won" : "lost"}` : WORDS[value] + inPlies(plies);
}

// The rows for `total` positions. `counts`, each {value, plies_left, n}, covers the draws and the known
// lengths; the rest get a row of their own.
function lengthGroup(heading, counts, total, coverage = "") {
  const decided = total - (counts.find(({ value }) => value === "draw")?.n ?? 0);
  const unknown = { value: "unknown", n: total - sum(counts.map(({ n }) => n)) };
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
  card(title, note, groups.length > 0 && html("table", { class: "lengths" }, ...groups));

// How much of the ply is stored, unless that is all of it.
function storedShare(entry) {
  if (isWhole(entry)) return "";
  if (entry.coverage === null) return "part of the ply is stored";
  return `${percent(entry.coverage)} of the ply is stored${entry.estimated ? ", by an estimate" : ""}`;
}

function plyLengths(title, plies, advice) {
  // Whoever makes the last move wins, or in misère loses.
  const counted = (n, left) => ({ value: left % 2 === +setup.misere ? "loss" : "win", plies_left: left, n });
  const groups = plies.filter(({ lengths }) => lengths.length).map((entry) => {
    const { ply, wins, draws, losses, lengths } = entry;
    const counts = [...lengths.map(counted), { value: "draw", n: draws }];
    return lengthGroup(`Ply ${ply}`, counts, wins + draws + losses, storedShare(entry));
  });
  const bare = plies.filter((entry) => !entry.lengths.length && lacksLengths(entry));
  const note = sentences(
    "How many plies are left with best play.",
    ofPlies(bare, "holds values alone", "hold values alone"),
    advice,
  );
  return plies.length > 0 && lengthChart(title, note, groups);
}

function openingLengths(openings) {
  const measured = openings.filter(({ value, plies_left: plies }) => plies || value === "draw");
  const byLength = Map.groupBy(measured, (opening) => opening.plies_left);
  const counts = [...byLength.values()].map((alike) => ({ ...alike[0], n: alike.length }));
  const groups = [lengthGroup("First moves", counts, openings.length)];
  return openings.length > 0 && lengthChart("Openings by length", "For the first player, the opening included.", groups);
}

// The deepest whole ply whose lengths a build could add. It backs them up to the plies before it.
function lengthsAdvice(plies, tables) {
  const whole = plies.filter(({ ply, complete }) => complete && !tables.some((table) => table.ply === ply));
  const measured = whole.filter((entry) => !lacksLengths(entry)).map(({ ply }) => ply);
  const ply = Math.max(...whole.map(({ ply }) => ply).filter((ply) => !measured.includes(ply)));
  return ply >= 0 && suggestion(`To prove every length up to ply ${ply}`, `build --ply ${ply} --length`);
}

function plyChart(title, plies, ...notes) {
  const rows = plies.map((entry) => [
    `${entry.ply}`,
    { win: entry.wins, ...(setup.draws && { draw: entry.draws }), loss: entry.losses },
    !isWhole(entry),
  ]);
  const note = sentences(
    ofPlies(plies.filter(isWhole), "is whole", "are whole"),
    ...notes,
    !plies.every(isWhole) && PART,
    rows.length && "A bar's length is its total on a log scale; its parts are in proportion.",
  );
  return chart(title, note, "Ply", rows, (total) => Math.log(1 + total));
}

function databaseChart({ positions, plies, tables, splits }) {
  const trusted = plies.filter((entry) => entry.trusted).map(({ ply, trusted }) => `${number(trusted)} at ply ${ply}`);
  return plyChart(
    "Database by ply",
    plies,
    !positions && "Empty so far. What the explorer proves is stored here.",
    ofPlies(tables.filter(({ source }) => source === "database"), "is in a table", "are in tables"),
    splits.length && `A draft has also stored values for ${count(splits.length, "split")} of the pieces.`,
    trusted.length && `Imported on trust: ${trusted.join("; ")}.`,
  );
}

function shippedTableChart(tables) {
  const shipped = tables.filter(({ source }) => source === "book");
  const plies = shipped.map((table) => ({ ...table, complete: table.known === table.positions }));
  return plies.length > 0 && plyChart("Shipped table", plies);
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

keepFresh("statistics", async (signal) => {
  const [stats, openings] = await Promise.all(["api/stats", "api/openings"].map((route) => lookUp(route, {}, signal)));
  const { positions, trusted, bytes, nodes, plies, book, tables } = stats;
  show(
    byId("figures"),
    figure(number(positions), "positions in the database"),
    trusted && figure(number(trusted), "of them imported on trust, and not proved here"),
    figure(size(bytes), "on disk"),
    figure(number(nodes), "positions searched for them"),
    book && figure(number(book.positions), "positions in the book"),
  );
  const advice = lengthsAdvice([...plies, ...(book?.plies ?? [])], tables);
  const stored = [
    databaseChart(stats),
    book && plyChart("Book by ply", book.plies),
    shippedTableChart(tables),
    plyLengths("Database by length", plies, !book && advice),
    book && plyLengths("Book by length", book.plies, advice),
  ];
  const first = [openingLengths(openings), openingChart(openings)];
  show(byId("charts"), html("div", {}, ...stored), html("div", {}, ...first));
});
