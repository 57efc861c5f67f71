// A seat: it shows whatever screen the server has for it, and sends what the person enters.

import { byId, html, percent } from "../../viewer/web/dom.js";
import { closeDialog, confirmed, showDialog } from "./dialogs.js";
import { ask, notify, pause, Refusal } from "./link.js";
import { actions, button, counted, prose, showSheet } from "./parts.js";
import { questionnaire } from "./questions.js";
import { RoundPage } from "./round.js";

const BUSY_POLL = 250; // milliseconds
const IDLE_POLL = 2000;

let shown = { turn: -1 };
let shownText;
let askedAt = performance.now();
let posts = 0; // begun and ended, so it is odd while one is under way

/** Whether the server took the input. */
async function send(kind, fields = {}) {
  if (posts % 2) return false;
  posts += 1;
  const seconds = Math.round(performance.now() - askedAt) / 1000;
  try {
    show(await ask("input", { turn: shown.turn, kind, seconds, ...fields }));
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
    return false;
  } finally {
    posts += 1;
  }
}

function quit() {
  const [kind, question, text, yes] = shown.study
    ? ["leave", "Leave the study?", "You will not be able to come back.", "Leave"]
    : ["give up", "Give up?", "The episode then counts as failed.", "Give up"];
  confirmed(question, text, yes, () => send(kind));
}

const round = new RoundPage((order) => send("order", { order }), quit);

function result({ success, steps, progress, more, replay }) {
  const link = { href: `${location.pathname}/replay`, target: "_blank", class: "button" };
  return [
    success ? "You did it!" : "The round is over",
    prose(
      success
        ? `The goal was met in ${counted(steps, "step")}.`
        : `${percent(progress)} of the goal was met.`,
    ),
    actions(
      more && button("main", () => send("next"), "Continue"),
      replay && html("a", link, "Watch the replay, with everything revealed"),
    ),
  ];
}

const leaving = () => shown.study && button("quiet", quit, "Leave the study");

const SHEETS = {
  loading: () => ["Getting the house ready…"],
  result,
  page: ({ title, text, items }) => [
    title,
    prose(text),
    questionnaire(items, (answers) => send("next", { answers }), leaving()),
  ],
  fault: () => [
    "The game has had to stop",
    prose("This is not your doing, and your progress is saved. Please try again in a moment."),
    actions(
      button("main", () => send("retry"), "Try again"),
      leaving(),
    ),
  ],
  left: () => ["You have left the study", prose("Thank you for your time.")],
  farewell: ({ title, text, code }) => [
    title,
    prose(text),
    code && [html("p", {}, "Your completion code is"), html("p", { id: "code" }, code)],
  ],
};

function show(text) {
  if (text === shownText) return;
  const [before, now] = [shown, JSON.parse(text)];
  [shown, shownText, askedAt] = [now, text, performance.now()];
  document.body.dataset.screen = now.status ?? now.screen;
  document.body.dataset.turn = now.turn;
  if (now.turn !== before.turn || now.screen !== before.screen) closeDialog();
  if (now.screen === "result" && before.screen === "round") {
    round.end(now);
    showDialog("lasting", ...result(now));
    return;
  }
  byId("round").hidden = now.screen !== "round";
  byId("sheet").hidden = now.screen === "round";
  if (now.screen === "round") round.show(now, before.screen !== "round");
  else showSheet(...SHEETS[now.screen](now));
}

try {
  for (let waited = IDLE_POLL; ; waited += BUSY_POLL) {
    const busy = ["thinking", "waiting", "loading"].includes(document.body.dataset.screen);
    if (posts % 2 === 0 && (busy || waited >= IDLE_POLL)) {
      const [then, text] = [posts, await ask("screen")];
      if (then === posts) show(text); // or it is older than the answer to a post
      waited = 0;
    }
    await pause(BUSY_POLL);
  }
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  closeDialog();
  byId("round").hidden = true;
  showSheet("This page has closed", prose(error.message));
}
