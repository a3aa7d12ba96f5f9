// Keeps the keyboard's focus where the user can go on from, and lets arrows move it along a list.

import { byId } from "./dom.js";
import { game } from "./game.js";
import { device } from "./presses.js";
import { onDraw } from "./redraw.js";

const CONTROLS = "a, button, input, select, summary, textarea, [tabindex]";

let focused = null;
const lastUsed = new Map(); // for each view, the control that had the focus when it last showed

export const focusBoard = () => byId("board").focus({ preventScroll: true });

// What has taken the place of an element that was drawn again: the one with its id, or with its parent's.
const standIn = (element) => (!element || element.isConnected ? element : (byId(element.id) ?? standIn(element.parentElement)));

// The control that the user is at, or was at when they left this view.
export const inUse = () => standIn(lastUsed.get(game.view));

// Acts if a redraw has removed, hidden or disabled the control that had the focus.
export function rescueFocus() {
  const lost = focused && (focused.disabled || !focused.checkVisibility());
  if (!lost || ![focused, document.body].includes(document.activeElement)) return;
  if (game.view === "explore") focusBoard();
  else inUse()?.focus({ preventScroll: true });
}

// Makes the buttons in `list` one stop for Tab. `steps` says how far each key moves among them.
export function arrowsMoveIn(list, steps) {
  const buttons = () => [...list.querySelectorAll("button:enabled")];
  const markStop = () => {
    const all = buttons();
    const stop = all.includes(document.activeElement) ? document.activeElement : all[0];
    all.forEach((button) => (button.tabIndex = button === stop ? 0 : -1));
  };
  onDraw(markStop);
  list.addEventListener("focusin", markStop);
  list.addEventListener("keydown", (event) => {
    const step = { Home: -Infinity, End: Infinity, ...steps }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const all = buttons();
    all[Math.max(0, Math.min(all.indexOf(event.target) + step, all.length - 1))]?.focus();
  });
}

function remember({ target }) {
  const control = target.closest?.(CONTROLS);
  if (control) lastUsed.set(game.view, (focused = control));
}

addEventListener("focusin", remember);
addEventListener("click", remember, { capture: true }); // Safari does not focus what is clicked

// A control that was clicked does not keep the focus, or Enter would press it again.
for (const [type, controls] of Object.entries({ click: "button", change: "select, input" })) {
  byId("explore-view").addEventListener(type, ({ target }) => device !== "keyboard" && target.closest(controls) && focusBoard());
}
