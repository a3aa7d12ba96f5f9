// Loads what the Openings and Statistics views show, each time that the user comes to one.

import { byId, setText, showBusy } from "./dom.js";
import { game, onChange } from "./game.js";
import { onDraw } from "./redraw.js";
import { Task } from "./tasks.js";

// `load` takes a signal and fills the view. Returns a function that loads it again.
export function keepFresh(view, load) {
  const loading = new Task();
  let open = false;
  let readAt = null; // when what the view shows was read

  const refresh = () =>
    loading.run(async (signal) => {
      await load(signal);
      readAt = new Date();
    });

  onChange(() => {
    if (open === (game.view === view)) return;
    open = !open;
    if (open) refresh();
    else loading.cancel();
  });
  // The user is back from another window, where they may have changed the database.
  addEventListener("focus", () => open && !loading.running && refresh());

  const [content, status, button] = ["content", "status", "refresh"].map((part) => byId(`${view}-${part}`));
  button.onclick = refresh;
  onDraw(() => {
    if (loading.failure) readAt = null;
    content.hidden = !readAt;
    content.ariaBusy = loading.running;
    showBusy(button, loading.running);
    setText(button, loading.failure ? "Try again" : "Refresh");
    setText(status, loading.failure ? "This could not be loaded." : readAt ? `Read at ${readAt.toLocaleTimeString()}` : "Loading…");
  });
  return refresh;
}
