// The questions after a round.

import { html } from "../../viewer/web/dom.js";
import { actions } from "./parts.js";

const LONGEST_ANSWER = 2000;

function rating({ text, scale, low, high }, name) {
  const points = Array.from({ length: scale }, (_, n) =>
    html(
      "label",
      {},
      html("input", { type: "radio", name, value: n + 1, required: "" }),
      `${n + 1}`,
    ),
  );
  const ends = [low, high].map((words) => html("span", { class: "faint" }, words));
  return html(
    "fieldset",
    {},
    html("legend", {}, text),
    html("div", { class: "scale" }, ends[0], points, ends[1]),
  );
}

const freeText = ({ text }, name) =>
  html(
    "label",
    { class: "free" },
    html("b", {}, text),
    html("span", { class: "faint" }, " (optional)"),
    html("textarea", { name, rows: 3, maxlength: LONGEST_ANSWER }),
  );

/** With no items, it is only the button that leads on. */
export function questionnaire(items, answer, extra) {
  const submit = (event) => {
    event.preventDefault();
    const given = new FormData(event.target);
    answer(items.map(({ kind }, n) => (kind === "rating" ? Number : String)(given.get(`q${n}`))));
  };
  const click = (event) => event.detail > 1 && event.preventDefault();
  return html(
    "form",
    { submit },
    items.map((item, n) => (item.kind === "rating" ? rating : freeText)(item, `q${n}`)),
    actions(html("button", { type: "submit", class: "main", click }, "Continue"), extra),
  );
}
