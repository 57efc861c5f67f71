// What was said, what became of it, and what it was worth.

import { badge, faint, html, signed } from "./dom.js";

const NEARBY = 20; // messages that are listed before the present one, and after it

export const spoken = ({ claims }) => claims.map(({ text }) => text).join("; ");

export function fateOf({ claims, missed }) {
  if (!claims.length) return "held";
  return missed.length ? "lost" : "delivered";
}

export function messagesPanel(replay, said, change) {
  const { messages } = replay;
  if (!messages.length) return html("p", { class: "faint" }, "Nobody spoke in this episode.");
  const first = Math.max(said - NEARBY, 0);
  const listed = messages.slice(first, said + NEARBY);
  const more = (count, when) =>
    count > 0 && html("p", { class: "faint" }, `${count} ${when} on the timeline`);
  return [
    more(first, "earlier"),
    listed.map((message, n) => {
      const time = ["past", "latest", "ahead"][Math.sign(first + n + 1 - said) + 1];
      const click = () => change({ step: message.step });
      return html("div", { class: `message ${time}`, click }, messageParts(replay, message));
    }),
    more(messages.length - first - listed.length, "later"),
  ];
}

function messageParts(replay, message) {
  const { step, sender, to, arrival, reached, missed, worth } = message;
  const tag = (name, words) => html("span", { class: `tag ${name}` }, words);
  const kinds = Object.entries(worth?.kinds ?? {})
    .filter(([, figure]) => figure)
    .map(([kind, figure]) => `${kind} ${worthText(figure, worth.measure)}`);
  const arrives = arrival > replay.steps.length ? "still on its way to" : "delivered to";
  return [
    html(
      "div",
      { class: "about" },
      badge(sender),
      html("b", {}, `step ${step}`),
      faint(to === null ? "to all" : `to ${to}`),
      reached.length > 0 && tag("delivered", `${arrives} ${reached.join(", ")}, step ${arrival}`),
      missed.length > 0 && tag("lost", `lost to ${missed.join(", ")}`),
      worth && tag("worth", `worth ${worthText(worth, worth.measure)}`),
    ),
    message.claims.map((claim) => html("div", { class: "claim" }, claimParts(claim))),
    message.held_back.map((claim) =>
      html("div", { class: "claim" }, tag("held", "held back"), " ", claimParts(claim)),
    ),
    kinds.length > 0 && html("div", { class: "claim faint" }, `Worth by kind: ${kinds.join(", ")}`),
  ];
}

function claimParts({ text, confidence }) {
  return [
    text,
    typeof confidence === "number" &&
      confidence > 0 &&
      faint(` (${Number((100 * confidence).toFixed(1))}%)`),
  ];
}

function worthText({ worth, spread }, measure) {
  const digits = measure === "steps" ? 1 : 3;
  return `${signed(worth, digits)}${spread ? ` ± ${spread.toFixed(digits)}` : ""} ${measure}`;
}
