// Loads what the Openings and Statistics views show, each time that the user comes to one.

import { byId, setText } from "./dom.js";
import { game, onChange } from "./game.js";
import { onDraw } from "./redraw.js";
import { Task } from "./tasks.js";

// `load` takes a signal and fills the view.
export function keepFresh(view, load) {
  const loading = new Task();
  let open = false;
  let filled = false;

  const refresh = () =>
    loading.run(async (signal) => {
      await load(signal);
      filled = true;
    });

  onChange(() => {
    if (open === (game.view === view)) return;
    open = !open;
    if (open) refresh();
    else loading.cancel();
  });
  // The user is back from another window, where they may have changed the database.
  addEventListener("focus", () => open && !loading.running && refresh());

  byId(`${view}-retry`).onclick = refresh;
  onDraw(() => {
    filled &&= !loading.failure;
    byId(`${view}-content`).hidden = !filled;
    byId(`${view}-content`).ariaBusy = loading.running;
    byId(`${view}-retry`).hidden = !loading.failure;
    setText(byId(`${view}-status`), loading.failure ? "This could not be loaded." : filled ? "" : "Loading…");
  });
}
