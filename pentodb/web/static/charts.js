// The statistics, as tables with a bar in each row.

import { lookUp } from "./api.js";
import { byId, html, number, show } from "./dom.js";
import { pieceOf, pieces } from "./pieces.js";
import { keepFresh } from "./tables.js";
import { SIGNS, VALUES } from "./values.js";

const HEADINGS = { win: "Wins", loss: "Losses", unknown: "Unknown" };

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

// Each row is a label and its counts by value. `scale` turns a row's total into its bar's length.
function chart(title, note, heading, rows, scale) {
  const caption = html("figcaption", {}, html("h2", {}, title), html("p", { class: "quiet" }, note));
  if (!rows.length) return html("figure", { class: "card" }, caption);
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
  return html("figure", { class: "card" }, caption, table);
}

function plyChart(title, plies) {
  const rows = plies.map(({ ply, wins, losses }) => [`${ply}`, { win: wins, loss: losses }]);
  const note = rows.length
    ? "A bar's length is its total on a log scale; its parts are in proportion."
    : "Empty so far. What the explorer proves is stored here.";
  return chart(title, note, "Ply", rows, (total) => Math.log(1 + total));
}

function openingChart(openings) {
  const values = ["win", "loss", "unknown"].filter(
    (value) => value !== "unknown" || openings.some((opening) => opening.value === value),
  );
  const rows = pieces.flatMap(({ letter }) => {
    const own = openings.filter(({ move }) => pieceOf(move).letter === letter);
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
  const stored = html("div", {}, plyChart("Database by ply", plies), book && plyChart("Book by ply", book.plies));
  show(byId("charts"), stored, openingChart(openings));
});
