// The buttons, settings and paste box around the record.

import { byId, html, showBusy } from "./dom.js";
import { game, goTo, plyAfter, reviewShown, setByUser, startLine, withReview } from "./game.js";
import { setup } from "./pieces.js";
import { forgetPaste, readPaste } from "./reading.js";
import { onDraw } from "./redraw.js";
import { reviewAgain, reviewing } from "./review.js";

// The menus are set only when a setting changes: setting an open menu would undo what the user is choosing.
let drawnSettings = null;

onDraw(() => {
  byId("undo").disabled = plyAfter(-1) === null;
  byId("redo").disabled = plyAfter(1) === null;
  byId("restart").disabled = !game.line.length && !game.unread;
  byId("review").disabled = !game.line.length || !game.inOrder;
  showBusy(byId("review"), reviewing.running);
  byId("close-review").hidden = !reviewShown() || !game.line.length;
  const settings = `${game.engine} ${game.level} ${game.showValues}`;
  if (settings === drawnSettings) return;
  drawnSettings = settings;
  byId("engine").value = game.engine;
  byId("level").value = game.level;
  byId("show-values").checked = game.showValues;
});

byId("level").append(...setup.levels.map((level) => html("option", {}, level)));
byId("undo").onclick = () => goTo(plyAfter(-1));
byId("redo").onclick = () => goTo(plyAfter(1));
byId("restart").onclick = () => startLine([]);
byId("review").onclick = () => {
  if (!reviewShown()) setByUser(withReview());
  else if (!reviewing.running) reviewAgain();
};
byId("close-review").onclick = () => setByUser({ reviewed: "", reviewClosed: true });
byId("engine").onchange = ({ target }) => setByUser({ engine: target.value, urged: false, paused: false });
byId("level").onchange = ({ target }) => setByUser({ level: target.value });
byId("show-values").onchange = ({ target }) => setByUser({ showValues: target.checked, reviewed: game.reviewed && "on" });
byId("pasted").oninput = forgetPaste;
byId("pasted").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("paste").requestSubmit();
};
byId("paste").onsubmit = (event) => {
  event.preventDefault();
  readPaste(byId("pasted").value);
};
