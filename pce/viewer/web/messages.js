// What was said, what became of it, and what it was worth.

import { badge, faint, html, signed, svg } from "./dom.js";

const NEARBY = 20; // messages that are listed before the present one, and after it

// The claims that are easy to miss among reports of where things are, with a word for each.
const MARKED = new Map([
  ["Meet", "meeting"],
  ["Request", "request"],
  ["Need", "need"],
  ["Furnished", "furniture"],
]);

/** The word for the most pressing of a message's marked claims. A meeting has its own flag. */
export const markOf = ({ claims }) =>
  [...MARKED].find(([name]) => name !== "Meet" && claims.some(({ type }) => type === name))?.[1];

export const spoken = ({ claims }) => claims.map(({ text }) => text).join("; ");

const DISC = "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0";
// Each fate has a shape of its own, so that none is told by colour alone.
const FATES = {
  delivered: ["delivered", DISC],
  partly: ["partly delivered", `${DISC}M0 -4.5v9M-1.5 -4v8M-3 -3v6`],
  lost: ["lost", "M-4.5 -4.5l9 9m0 -9l-9 9"],
  far: ["out of range", "M0 -5L5.5 4.5h-11z"],
  held: ["held back", "M-4 -4h8v8h-8z"],
  late: ["on its way at the end", "M-5 -4.5L-1 0L-5 4.5M1 -4.5L5 0L1 4.5"],
};

export const fateSign = (fate) =>
  svg(
    "svg",
    { class: `fate ${fate}`, viewBox: "-7 -7 14 14", role: "img", "aria-label": FATES[fate][0] },
    svg("path", { d: FATES[fate][1] }),
  );

export const fateSigns = () =>
  Object.entries(FATES).flatMap(([fate, [words]]) => [
    html("dt", {}, fateSign(fate)),
    html("dd", {}, `a message: ${words}`),
  ]);

/** How many messages met each fate, beside its sign. */
export const fateCounts = (messages) =>
  Object.entries(FATES).map(([fate, [words]]) => {
    const count = messages.filter((message) => message.fate === fate).length;
    return count > 0 && html("span", {}, fateSign(fate), ` ${count} ${words}`);
  });

export const fateWords = ({ fates }) => fates.map(([, words]) => words).join("; ");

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
      return html("div", { class: `message ${time}`, click }, messageParts(message));
    }),
    more(messages.length - first - listed.length, "later"),
  ];
}

function messageParts(message) {
  const { step, round, order, sender, to, fates, worth } = message;
  const tag = (name, words) => html("span", { class: `tag ${name}` }, words);
  const kinds = Object.entries(worth?.kinds ?? {})
    .filter(([, figure]) => figure)
    .map(([kind, figure]) => `${kind} ${worthText(figure, worth.measure)}`);
  return [
    html(
      "div",
      { class: "about" },
      badge(sender),
      html("button", { type: "button", "data-message": `${step} ${order}` }, `step ${step}`),
      round !== undefined && faint(`round ${round + 1}`),
      faint(to === null ? "to all" : `to ${to}`),
      fates.map(([fate, words]) => fate !== "held" && tag(fate, [fateSign(fate), " ", words])),
      worth && tag("worth", `worth ${worthText(worth, worth.measure)}`),
    ),
    message.claims.map((claim) => html("div", { class: "claim" }, claimParts(claim))),
    message.held_back.map((claim) =>
      html("div", { class: "claim" }, tag("held", "held back"), " ", claimParts(claim)),
    ),
    message.read.map(readingParts),
    kinds.length > 0 && html("div", { class: "claim faint" }, `Worth by kind: ${kinds.join(", ")}`),
  ];
}

/** What one receiver made of a message's free text. */
function readingParts({ agent, claims, trust }) {
  const found = claims.length ? `read, with ${Math.round(100 * trust)}% trust:` : "read nothing";
  const verdict = trust || claims.length ? found : "no longer listens to this sender";
  return html(
    "div",
    { class: "claim reading" },
    faint(`Agent ${agent} ${verdict}`),
    claims.map((claim) => html("div", {}, claimParts(claim))),
  );
}

function claimParts({ type, text, confidence }) {
  return [
    MARKED.has(type) && [html("span", { class: "tag kind" }, MARKED.get(type)), " "],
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
