// Shows warnings and failures. What failed is tried again when the user asks, or as soon as that may help.

import { loadSetup } from "./api.js";
import { byId, setText } from "./dom.js";
import { onDraw, redraw } from "./redraw.js";
import { failed, Task } from "./tasks.js";

const PROBE_MS = 2000;

const dismissed = new WeakSet();
const probe = new Task();
const warnings = new Set();

const troubled = () => [...failed].filter((task) => task !== probe);
const retry = (wanted) => troubled().filter(({ failure }) => wanted(failure.code)).forEach((task) => task.retry());

export const retryLabel = ({ code }) => (code === "time_limit" ? "Go on" : "Try again");

// Tells the user of something that worked, but not wholly as asked.
export function warn(text) {
  warnings.add(text);
  redraw();
}

export function forgetWarnings() {
  warnings.clear();
  redraw();
}

onDraw(() => {
  const failure = troubled().findLast((task) => !dismissed.has(task.failure))?.failure;
  byId("error").hidden = !failure && !warnings.size;
  byId("error").classList.toggle("warning", !failure);
  setText(byId("error-text"), [failure?.message, ...warnings].filter(Boolean).join(" "));
  byId("retry").hidden = !failure || failure.code === "input";
  if (failure) setText(byId("retry"), retryLabel(failure));
});

byId("retry").onclick = () => retry((code) => code !== "input");
byId("dismiss").onclick = () => {
  failed.forEach(({ failure }) => dismissed.add(failure));
  forgetWarnings();
};

// The user is back from another window, where they may have repaired the database.
addEventListener("focus", () => retry((code) => code === "server"));

setInterval(() => {
  if (probe.running || !troubled().some(({ failure }) => failure.code === "unreachable")) return;
  probe.run(async (signal) => {
    await loadSetup(signal);
    retry((code) => code === "unreachable");
  });
}, PROBE_MS);
