// Tracks which device the user last used, and ignores the second half of a double click or tap.

const ECHO_MS = 400;
const ECHO_PX = 24;

// "mouse", "touch", "pen" or "keyboard".
export let device = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";

let spent = null; // the press that played the last move
let echoing = false;

export const pixelsBetween = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

// A move changes what is under the pointer, so a press just after it would hit something unseen.
export function ignoreEchoOf({ clientX, clientY }) {
  if (device !== "keyboard") spent = { clientX, clientY, time: performance.now() };
}

function swallow(event) {
  if (!echoing) return;
  event.stopPropagation();
  event.preventDefault();
}

const before = (type, listener) => addEventListener(type, listener, { capture: true });

before("keydown", () => ([device, echoing] = ["keyboard", false]));
before("pointerdown", (event) => {
  device = event.pointerType;
  echoing = spent && performance.now() - spent.time < ECHO_MS && pixelsBetween(event, spent) < ECHO_PX;
  swallow(event);
});
before("mousedown", swallow);
before("click", (event) => {
  swallow(event);
  echoing = false;
});
