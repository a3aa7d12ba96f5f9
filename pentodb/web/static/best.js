// The Best play button: it asks the server for the line, and then steps through it.

import { heldPiece } from "./aim.js";
import { byId, setText, showBusy } from "./dom.js";
import { enginesTurn, game, goTo, onBestLine } from "./game.js";
import { busy, known, proveBestPlay } from "./known.js";
import { onDraw } from "./redraw.js";

const button = byId("best");

// A draw has no length, and so no line.
const hasLine = () => known.moves.size > 0 && known.answer.value !== "draw";

onDraw(() => {
  const possible = onBestLine() ? game.ply < game.line.length : hasLine() && !enginesTurn();
  button.hidden = !game.showValues;
  button.disabled = !possible || Boolean(heldPiece());
  showBusy(button, busy() === "proving");
  button.title = onBestLine() ? "" : "Prove the quickest win against the longest defence, and step through it";
  setText(button, onBestLine() ? "Next move" : "Best play");
});

button.onclick = () => {
  if (onBestLine()) goTo(game.ply + 1);
  else if (busy() !== "proving") proveBestPlay();
};
