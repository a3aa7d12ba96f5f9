// Starts the page, and shows the view that the address names.

import "./best.js";
import "./board.js";
import "./charts.js";
import "./controls.js";
import "./gallery.js";
import "./keys.js";
import "./moves.js";
import "./record.js";
import "./rules.js";
import "./tray.js";
import "./verdict.js";
import { openAddress, stepOnClick, VIEWS } from "./address.js";
import { byId } from "./dom.js";
import { rescueFocus } from "./focus.js";
import { game } from "./game.js";
import { onDraw } from "./redraw.js";

for (const view of VIEWS) {
  const link = stepOnClick(document.querySelector(`nav [href="#${view}"]`), { view });
  onDraw(() => {
    byId(`${view}-view`).hidden = view !== game.view;
    link.ariaCurrent = view === game.view ? "page" : null;
  });
}
onDraw(rescueFocus);
openAddress();
