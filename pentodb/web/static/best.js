// The Best play button: it asks the server for the line, and then steps through it.

import { putBack } from "./aim.js";
import { byId, setText, showBusy } from "./dom.js";
import { enginesTurn, game, goTo, onBestLine } from "./game.js";
import { busy, known, proveBestPlay } from "./known.js";
import { onDraw } from "./redraw.js";

const button = byId("best");

function whyNot() {
  if (!known.answer) return "The position has not loaded";
  if (!known.moves.size) return "The game is over";
  if (known.answer.value === "draw") return "A draw has no quickest win to step through";
  return enginesTurn() ? "The engine is about to move" : "";
}

onDraw(() => {
  button.hidden = !game.showValues;
  button.disabled = onBestLine() ? game.ply === game.line.length : Boolean(whyNot());
  showBusy(button, busy() === "proving");
  button.title = onBestLine() ? "" : whyNot() || "Prove the quickest win against the longest defence, and step through it";
  setText(button, onBestLine() ? "Next move" : "Best play");
});

button.onclick = () => {
  putBack();
  if (onBestLine()) goTo(game.ply + 1);
  else if (busy() !== "proving") proveBestPlay();
};
