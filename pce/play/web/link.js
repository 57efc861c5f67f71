// Talking to the server. Every post may be sent twice, so one that gets no answer is sent again.

import { byId } from "../../viewer/web/dom.js";

const RETRY = 1000; // milliseconds
const PATIENCE = 20000;
const LOST = "The connection is lost. Nothing you did is lost with it, and we keep trying…";

export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** The server has understood, and says no. */
export class Refusal extends Error {}

let fading;
export function notify(words, lasting = false) {
  clearTimeout(fading);
  Object.assign(byId("notice"), { textContent: words, hidden: !words });
  if (words && !lasting) fading = setTimeout(() => notify(""), 6000);
}

/** The answer's text, from an address below the page's own. With a body, it is a post. */
export async function ask(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (;;) {
    let answer;
    let text;
    try {
      const signal = AbortSignal.timeout(PATIENCE);
      answer = await fetch(`${location.pathname}/${path}`, { ...post, signal });
      text = await answer.text();
    } catch {
      answer = undefined;
    }
    if (answer && answer.status < 500) {
      if (byId("notice").textContent === LOST) notify("");
      if (!answer.ok) throw new Refusal(text);
      return text;
    }
    notify(LOST, true);
    await pause(RETRY);
  }
}
