// A study's first page. Nothing is stored on the server before the person agrees.

import { ask, Refusal } from "./link.js";
import { actions, button, prose, showSheet } from "./parts.js";

const study = JSON.parse(await ask("consent"));
const id = new URLSearchParams(location.search).get(study.id_parameter ?? "")?.trim() || null;
// The browser's own secret leads to its seat, so that nobody gets there by knowing an id.
const slot = `pce ${location.pathname} ${id ?? ""}`;

async function join() {
  const fresh = [...crypto.getRandomValues(new Uint32Array(4))].map((n) => `${n}`.padStart(10, 0));
  const key = localStorage.getItem(slot) ?? fresh.join("");
  localStorage.setItem(slot, key);
  try {
    const { token } = JSON.parse(await ask("join", { key, id, scripted: !!navigator.webdriver }));
    localStorage.setItem(`${slot} seat`, token);
    location.replace(`../seat/${token}`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showSheet(study.title, prose(error.message));
  }
}

function showConsent() {
  const decline = () =>
    showSheet(study.title, prose("Nothing was stored. You can close this page."));
  showSheet(
    study.title,
    prose(study.consent),
    actions(button("main", join, "I agree to take part"), button("", decline, "I do not agree")),
  );
}

/** Whether this browser has a seat to go back to. Without an id, it may pass to the next person. */
async function isSeated() {
  const token = localStorage.getItem(`${slot} seat`);
  if (!token) return false;
  const answer = await fetch(`../seat/${token}/screen`);
  const ended = answer.ok && ["farewell", "left"].includes((await answer.json()).screen);
  if (answer.status !== 404 && (id || !ended)) return true;
  for (const name of [slot, `${slot} seat`]) localStorage.removeItem(name);
  return false;
}

if (await isSeated()) await join();
else showConsent();
