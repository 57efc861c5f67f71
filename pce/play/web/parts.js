// Elements that several pages have.

import { byId, fill, html } from "../../viewer/web/dom.js";

/** The second click of a double click would fall on whatever has replaced the first one's target. */
export const once = (act) => (event) => event.detail > 1 || act(event);

export const button = (name, act, ...children) =>
  html("button", { type: "button", class: name, click: once(act) }, children);

/** Text whose paragraphs are set apart by empty lines. */
export const prose = (text = "") =>
  text
    .split(/\n\s*\n/)
    .filter((part) => part.trim())
    .map((part) => html("p", {}, part));

export const actions = (...buttons) => html("div", { class: "actions" }, buttons);

export function showSheet(title, ...children) {
  const heading = html("h1", { tabindex: -1 }, title);
  fill(byId("sheet"), heading, children).hidden = false;
  document.title = title;
  heading.focus();
  scrollTo(0, 0);
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
