// What is laid over a page. There is one dialog, so a new one replaces the last.

import { byId, fill, html } from "../../viewer/web/dom.js";
import { actions, button, prose } from "./parts.js";

const dialog = byId("dialog");

export const closeDialog = () => {
  dialog.className = "";
  dialog.close();
};

/** One that is `lasting` has nothing behind it to go back to. */
export function showDialog(name, title, ...children) {
  dialog.close();
  dialog.removeAttribute("style");
  dialog.className = name;
  dialog.setAttribute("aria-label", title);
  fill(dialog, html("div", {}, html("h2", {}, title), children)).showModal();
}

/** A small dialog beside the pointer. */
export function showMenu({ clientX, clientY }, title, ...children) {
  showDialog("menu", title, children);
  dialog.style.left = `${Math.max(Math.min(clientX + 8, innerWidth - dialog.offsetWidth - 8), 0)}px`;
  dialog.style.top = `${Math.max(Math.min(clientY + 8, innerHeight - dialog.offsetHeight - 8), 0)}px`;
}

export function confirmed(question, text, yes, act) {
  showDialog(
    "",
    question,
    prose(text),
    actions(button("main", closeDialog, "Go back"), button("", act, yes)),
  );
}

dialog.addEventListener("click", (event) => {
  if (event.target === dialog && event.detail === 1) dialog.close();
});
dialog.addEventListener("close", () => {
  if (dialog.className === "lasting" && !dialog.open) dialog.showModal();
});
