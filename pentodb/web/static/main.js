// Starts the page, and keeps the address and the view in step.

import "./moves.js";
import "./record.js";
import { showCharts } from "./charts.js";
import { byId, showError } from "./dom.js";
import { showGallery } from "./gallery.js";
import { cancel, game, goTo, load, onChange, played } from "./game.js";
import { height, setup, width } from "./pieces.js";

const VIEWS = { explore: showExplorer, openings: showGallery, statistics: showCharts };
const currentView = () => Object.keys(VIEWS).find((view) => location.hash === `#${view}`) ?? "explore";

// While an address is being read, its tidy form replaces it; otherwise Back would return to it.
let reading = false;

function writeAddress() {
  if (currentView() !== "explore") return;
  const parts = [
    game.ply && `position=${played().join("+")}`,
    game.engine && `engine=${game.engine}&level=${game.level}`,
    !game.showValues && "values=hidden",
  ].filter(Boolean);
  const query = parts.length ? `?${parts.join("&")}` : "";
  if (query === location.search) return;
  // Against the engine too, since going back to its turn would only make it move again.
  history[reading || game.engine ? "replaceState" : "pushState"](null, "", location.pathname + query);
}

async function showExplorer() {
  const query = new URLSearchParams(location.search);
  const pick = (name, choices) => choices.find((choice) => choice === query.get(name)) ?? choices[0];
  reading = true;
  try {
    await load(query.get("position") ?? "start", {
      engine: pick("engine", ["", "first", "second"]),
      level: pick("level", setup.levels),
      showValues: query.get("values") !== "hidden",
    });
  } catch (error) {
    goTo(game.ply);
    throw error;
  } finally {
    reading = false;
  }
}

function route() {
  const current = currentView();
  for (const view of Object.keys(VIEWS)) {
    byId(`${view}-view`).hidden = view !== current;
    document.querySelector(`nav [href="#${view}"]`).ariaCurrent = view === current ? "page" : null;
  }
  if (current !== "explore") cancel();
  showError(null);
  VIEWS[current]().catch(showError);
}

byId("board-size").textContent = `${width}×${height}`;
byId("dismiss").onclick = () => showError(null);
addEventListener("popstate", route);
onChange(writeAddress);
route();
