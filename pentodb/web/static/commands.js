// Commands that the page suggests, complete and on one line, so that they work when they are pasted.

import { flags } from "./api.js";
import { html } from "./dom.js";

function command(words) {
  const code = html("code", {}, words.includes("--db") ? words : `${words} ${flags}`.trim());
  const onclick = () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent); // a plain-HTTP network address has no clipboard
  };
  return html("span", { class: "command" }, code, html("button", { onclick }, navigator.clipboard ? "Copy" : "Select"));
}

// The text, with each `pentodb ...` in it made a command.
export const withCommands = (text) =>
  html("span", {}, ...text.split(/`(pentodb [^`]*)`/).map((part, at) => (at % 2 && flags !== null ? command(part) : part)));

// A sentence that ends in a command, or nothing if the database is in the server's memory.
export const suggestion = (purpose, words) => (flags === null ? "" : `${purpose}: \`pentodb ${words}\``);
