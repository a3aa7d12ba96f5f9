// Says which game this is: in a few words above every view, and in full beside the moves.

import { byId, count } from "./dom.js";
import { game } from "./game.js";
import { hands, height, holes, pieces, setup, width } from "./pieces.js";
import { onDraw } from "./redraw.js";

const PREFIXES = ["mon", "d", "tr", "tetr", "pent", "hex", "hept", "oct"];

function pieceSet() {
  const sizes = new Set(pieces.map(({ shapes }) => shapes[0].squares.length));
  if (sizes.size > 1) return count(pieces.length, "piece");
  const kind = `${PREFIXES[[...sizes][0] - 1]}omino`;
  return count(pieces.length, kind, `${kind}es`);
}

export const HANDS = hands
  ? `The first player has ${hands[0].join(", ")}; the second has ${hands[1].join(", ")}.`
  : "";

const { misere, draws } = setup;
const variations = [
  holes.length > 0 && [count(holes.length, "hole"), "Nothing may cover a hatched square."],
  hands && ["hands", HANDS],
  draws && ["draws", "If every piece is placed, the game is drawn."],
].filter(Boolean);
const words = [pieceSet(), ...(misere ? ["misère"] : []), ...variations.map(([word]) => word)];
const goal = misere ? "Misère: whoever cannot place a piece wins." : "Whoever cannot place a piece loses.";

byId("board-size").textContent = `${width}×${height}`;
byId("variant-words").textContent = words.map((word) => ` · ${word.replace(" ", "\u00a0")}`).join("");
byId("rules").textContent = byId("variant").title = [goal, ...variations.map(([, rule]) => rule)].join(" ");
onDraw(() => (byId("rules").hidden = game.line.length > 0 && !misere && !variations.length));
