// The verdict, and the list of legal moves, best first.

import { heldPiece, onHandChange, pickUp, pointAt } from "./board.js";
import { badge, byId, capital, count, html, number, show } from "./dom.js";
import { thumbnail } from "./draw.js";
import { cancel, enginesTurn, game, onChange, play, played, refresh, search, sideAt } from "./game.js";

const PAGE = 60;
const RANKS = { win: 0, unknown: 1, loss: 2 };

let limit = PAGE;
let listed = null; // the position and piece that the list is for
let rows = new Map();

function verdict() {
  const { answer, engine, busy } = game;
  const side = sideAt(game.ply);
  const toMove = !engine ? `${capital(side)} player to move` : engine === side ? "Engine to move" : "Your move";
  if (!answer) return [toMove, "…"];
  const detail = busy === "thinking" ? "Thinking…" : count(answer.legal_moves, "legal move");
  const winner = `${capital(answer.winner ?? side)} player`;
  if (!answer.legal_moves) {
    const result = !engine ? `${winner} has won` : engine === side ? "You have won" : "The engine has won";
    return [result, `Game over: the ${side} player cannot move`];
  }
  if (!game.showValues) return [toMove, detail];
  if (!answer.winner) return [busy ? "Searching…" : "Winner unknown", `${toMove} · ${detail}`];
  return [`${winner} wins with best play`, `${toMove} · ${detail}`];
}

function drawVerdict() {
  const [headline, detail] = verdict();
  if (byId("verdict").textContent === headline + detail) return;
  show(byId("verdict"), html("h1", {}, headline), html("span", { class: "quiet" }, detail));
}

function drawSearch(unknown) {
  const searching = game.busy === "searching";
  const stalled = !game.busy && game.moves.size > 0 && enginesTurn();
  byId("search").hidden = !stalled && (!game.showValues || !unknown || game.busy === "thinking");
  Object.assign(byId("search-progress"), {
    hidden: !searching,
    max: game.moves.size || 1,
    value: game.moves.size - unknown,
  });
  let offer = [`${count(unknown, "move is", "moves are")} not in the database or the book.`, "Search", search];
  if (searching) offer = [`${number(unknown)} to go`, "Stop", cancel];
  if (stalled) offer = ["The engine has not moved.", "Try again", refresh];
  const button = byId("search-button");
  [byId("search-text").textContent, button.textContent, button.onclick] = offer;
}

function choose(move) {
  if (enginesTurn()) return;
  play(move);
  byId("table").scrollIntoView({ block: "nearest" });
}

function makeRow({ move, value, replies }) {
  const [enter, leave] = [() => pointAt(move), () => pointAt(null)];
  const events = { onpointerenter: enter, onfocus: enter, onpointerleave: leave, onblur: leave };
  const picture = thumbnail([...played().map((earlier) => [earlier, "faded"]), [move, ""]]);
  const button = html(
    "button",
    { ...events, onclick: () => choose(move) },
    picture,
    html("code", {}, move),
    html("span", { class: "quiet" }, count(replies, "reply", "replies")),
    game.showValues && badge(value),
  );
  return html("li", {}, button);
}

// Rows that stay are left in place, so that a click or the focus survives values arriving.
function drawRows(entries) {
  const list = byId("moves");
  const before = rows;
  rows = new Map(
    entries.map((entry) => {
      const key = `${listed} ${entry.move} ${game.showValues && entry.value}`;
      return [key, before.get(key) ?? makeRow(entry)];
    }),
  );
  before.forEach((row, key) => rows.has(key) || row.remove());
  [...rows.values()].forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}

function draw() {
  const letter = heldPiece()?.letter;
  if (listed !== `${played()} ${letter}`) {
    [listed, limit] = [`${played()} ${letter}`, PAGE];
    byId("moves-scroll").scrollTop = 0;
  }
  const all = [...game.moves.values()];
  const rank = ({ value }) => (game.showValues ? RANKS[value] : 0);
  const entries = all
    .filter(({ move }) => !letter || move[0] === letter)
    .sort((a, b) => rank(a) - rank(b) || a.replies - b.replies || (a.move < b.move ? -1 : 1));
  const having = (some, wanted) => some.filter(({ value }) => value === wanted).length;
  const tally = Object.entries({ win: "win", unknown: "unknown", loss: "lose" }).map(
    ([value, word]) => having(entries, value) && badge(value, `${number(having(entries, value))} ${word}`),
  );
  show(byId("tally"), ...(game.showValues ? tally : []));
  byId("moves-title").textContent = letter ? `${letter} moves` : "Moves";
  byId("all-pieces").hidden = !letter;
  byId("more-moves").hidden = entries.length <= limit;
  byId("more-moves").textContent = `Show more (${number(entries.length - limit)} left)`;
  byId("moves").classList.toggle("none", game.answer?.legal_moves === 0);
  drawVerdict();
  drawSearch(having(all, "unknown"));
  drawRows(entries.slice(0, limit));
}

byId("all-pieces").onclick = () => pickUp(null);
byId("more-moves").onclick = () => {
  limit += 4 * PAGE;
  draw();
};
onChange(draw);
onHandChange(draw);
