// Shows failures and notices. What failed is tried again when the user asks, or as soon as that may help,
// unless the user has dismissed it.

import { loadSetup, rules } from "./api.js";
import { withCommands } from "./commands.js";
import { byId, html, setText, showKeyed } from "./dom.js";
import { onDraw, redraw } from "./redraw.js";
import { failed, Task } from "./tasks.js";

const PROBE_MS = 2000;

const probe = new Task();
const notices = new Set();

const troubled = (wanted = () => true) => [...failed].filter((task) => task !== probe && wanted(task.failure.kind));
const retry = (wanted) => troubled(wanted).forEach((task) => task.retry());
const isSilence = (kind) => kind === "unreachable" || kind === "slow";

export const retryLabel = ({ kind }) => (kind === "time_limit" ? "Go on" : "Try again");

// Tells the user of something that worked, but not wholly as asked. It shows until their next choice.
export function notify(text) {
  notices.add(text);
  redraw();
}

export function forgetNotices() {
  notices.clear();
  redraw();
}

onDraw(() => {
  const failure = troubled().at(-1)?.failure;
  const text = [failure?.message, ...notices].filter(Boolean).join(" ");
  byId("error").hidden = !text;
  byId("error").classList.toggle("notice", !failure);
  // Other messages may quote what the user typed, which must not become a command.
  showKeyed(byId("error-text"), [[text, () => (failure?.kind === "server" ? withCommands(text) : html("span", {}, text))]]);
  byId("retry").hidden = !failure || failure.kind === "input";
  byId("dismiss").hidden = rules === null; // the page has not started, so nothing else could try again
  if (failure) setText(byId("retry"), retryLabel(failure));
});

byId("retry").onclick = () => retry((kind) => kind !== "input");
byId("dismiss").onclick = () => {
  failed.clear();
  forgetNotices();
};

// The user is back from another window, where they may have repaired the database.
addEventListener("focus", () => retry((kind) => kind === "server"));

setInterval(() => {
  if (probe.running || !troubled(isSilence).length) return;
  probe.run(async (signal) => {
    await loadSetup(signal);
    retry(isSilence);
  });
}, PROBE_MS);
