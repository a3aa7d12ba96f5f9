// Keeps the focus where the keys of the game work.

import { byId } from "./dom.js";
import { device } from "./presses.js";

const explorer = byId("explore-view");
let focused = null;

export const focusBoard = () => byId("board").focus({ preventScroll: true });

// Moves the focus to the board if a redraw has removed, hidden or disabled the control that had it.
export function rescueFocus() {
  const lost = focused && (focused.disabled || !focused.checkVisibility());
  if (lost && [focused, document.body].includes(document.activeElement)) focusBoard();
}

explorer.addEventListener("focusin", ({ target }) => (focused = target));

// A control that was clicked does not keep the focus, or Enter would press it again.
for (const [type, controls] of Object.entries({ click: "button", change: "select, input" })) {
  explorer.addEventListener(type, ({ target }) => device !== "keyboard" && target.closest(controls) && focusBoard());
}
