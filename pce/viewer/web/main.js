// The controls, the clock and the address, and the one record of what is being looked at.

import { followAddress, showReport, writeAddress } from "./address.js";
import { badge, byId, fill, html, onChange } from "./dom.js";
import { MOST_ZOOM } from "./house.js";
import { fateSigns } from "./messages.js";
import { Pane, TABS } from "./pane.js";
import { decisionsOf, unpack } from "./replay.js";
import { objectName } from "./scene.js";
import { signs } from "./signs.js";

const blocks = [...document.querySelectorAll("script.replay")];
const hasReport = byId("report").childElementCount > 0;
const START = { step: 0, agent: 0, eyes: false, object: -1, tab: "Decision", speed: 5 };
// `centre` is the point in the middle of the picture, in cells. Without one, the agent is followed.
const WHOLE_HOUSE = { zoom: 1, centre: undefined };
const ZOOM_STEP = 1.5;
// `object` is an index, -1 for none, or a name such as "an unseen plate".
const objectFrom = (value) => (/^-?\d+$/.test(value) ? Number(value) : value);
const view = { ...START, ...WHOLE_HOUSE, playing: false };
const open = { numbers: [], panes: [], last: 0, size: 1, objects: [], timer: undefined };

const option = (value, words) => html("option", { value }, words);
const armsBeside = (n) =>
  [...blocks.keys()].filter((m) => blocks[m].dataset.house === blocks[n].dataset.house);

function change(wanted) {
  if (wanted.agent >= 0 && wanted.agent !== view.agent) view.centre = undefined;
  if (open.objects.includes(wanted.object) && wanted.object !== view.object) view.tab = "Belief";
  Object.assign(view, wanted);
  view.step = Math.min(Math.max(view.step, 0), open.last);
  view.agent = Math.min(Math.max(view.agent, 0), open.size - 1);
  view.zoom = Math.min(Math.max(view.zoom, 1), MOST_ZOOM);
  if (view.zoom === 1) view.centre = undefined;
  view.playing &&= view.step < open.last;
  if (!open.objects.includes(view.object)) view.object = -1;
  for (const pane of open.panes) pane.show(view);

  byId("scrub").value = view.step;
  byId("clock").value = `step ${view.step} of ${open.last}`;
  listObjects(open.panes[0].replay.names, ...objectsOnOffer());
  byId("object").value = view.object;
  byId("play").textContent = view.playing ? "Pause" : "Play";
  for (const [n, button] of [...byId("views").children].entries()) {
    button.setAttribute("aria-pressed", n === (view.eyes ? view.agent + 1 : 0));
  }
  byId("speed").value = view.speed;
  const pause = 1000 / view.speed;
  byId("viewer").style.setProperty("--glide", `${view.playing ? pause : 0}ms`);
  clearTimeout(open.timer);
  if (view.playing) open.timer = setTimeout(() => change({ step: view.step + 1 }), pause);
  writeAddress(addressOfView());
}

/** In an agent's view, those that it looks for, since the others would give the goal away. */
function objectsOnOffer() {
  const lists = open.panes.map((pane) => {
    const { frame, agent } = pane.moment(view);
    return (view.eyes && frame.minds[agent].knows.follows) || open.needed;
  });
  const offered = new Set([...lists.flat(), view.object]);
  return open.objects.filter((object) => offered.has(object));
}

const listObjects = onChange((names, ...objects) =>
  fill(
    byId("object"),
    option(-1, "no object"),
    objects.map((object) => option(object, objectName(names, object))),
  ),
);

function nextObject() {
  const objects = objectsOnOffer();
  change({ object: objects[objects.indexOf(view.object) + 1] ?? -1 });
}

async function showReplays(numbers, wanted) {
  open.numbers = numbers;
  clearTimeout(open.timer);
  const replays = await Promise.all(numbers.map((n) => unpack(blocks[n])));
  if (open.numbers !== numbers) return; // others were chosen meanwhile
  const { layout } = replays[0];
  open.last = Math.max(...replays.map(({ steps }) => steps.length));
  open.size = Math.max(...replays.map(({ team }) => team.length));
  open.needed = [...layout.object.keys()].filter((object) => layout.object[object].needed);
  const turns = replays.flatMap(({ steps }) => steps.flatMap((step) => step.turns));
  open.objects = [...new Set([...open.needed, ...turns.flatMap((t) => t.knows?.follows ?? [])])];
  open.panes = replays.map((replay) => new Pane(replay, open.last, change));
  byId("report").hidden = true;
  byId("viewer").hidden = false;
  byId("scrub").max = open.last;
  fill(
    byId("panes"),
    open.panes.map(({ element }) => element),
  ).className = numbers.length > 1 ? "two" : "one";
  const look = (words, eyes) =>
    html("button", { type: "button", click: () => change(eyes) }, words);
  const agents = Array.from({ length: open.size }, (_, agent) =>
    look([open.size < 4 && "Agent ", badge(agent)], { eyes: true, agent }),
  );
  fill(byId("views"), look("Truth", { eyes: false }), agents);
  listArms(numbers);
  change({ playing: false, ...wanted });
}

function listArms([left, right = -1]) {
  const arms = armsBeside(left);
  const options = () => arms.map((n) => option(n, blocks[n].dataset.label));
  byId("scenario").value = arms[0];
  byId("arms").hidden = arms.length < 2;
  fill(byId("left"), options()).value = left;
  fill(byId("right"), option(-1, "nothing"), options()).value = right;
}

/** Another scenario, with the same arms if it has them. */
function showScenario(first) {
  const arms = armsBeside(first);
  const same = open.numbers.map((n) =>
    arms.find((m) => blocks[m].dataset.label === blocks[n].dataset.label),
  );
  const kept =
    same.length && !same.includes(undefined) && (same.length > 1 || !byId("arms").hidden);
  return showReplays(kept ? same : arms.slice(0, 2), { step: 0, object: -1, ...WHOLE_HOUSE });
}

function addressOfView() {
  const { step, agent, eyes, object, tab, speed, zoom, centre } = view;
  const short = (number) => Number(number.toFixed(2));
  const parts = [
    `show=${open.numbers}&step=${step}&agent=${agent}&eyes=${Number(eyes)}`,
    tab !== (object < 0 ? "Decision" : "Belief") && `tab=${tab}`,
    speed !== START.speed && `speed=${speed}`,
    zoom > 1 && `zoom=${short(zoom)}`,
    centre && `x=${short(centre.x)}&y=${short(centre.y)}`,
    `object=${encodeURIComponent(object)}`,
  ];
  return `#${parts.filter(Boolean).join("&")}`;
}

function showAddress(asked) {
  const number = (name, otherwise, form = /^\d+$/) =>
    form.test(asked.get(name)) ? Number(asked.get(name)) : otherwise;
  const [zoom, x, y] = ["zoom", "x", "y"].map((name) => number(name, 0, /^\d{1,3}(\.\d+)?$/));
  const named = (asked.get("show")?.match(/\d+/g) ?? []).map(Number).filter((n) => blocks[n]);
  const numbers = named.filter((n) => armsBeside(named[0]).includes(n)).slice(0, 2);
  const object = objectFrom(asked.get("object") || "-1");
  const speeds = [...byId("speed").options].map(({ value }) => Number(value));
  const wanted = {
    step: number("step", 0),
    agent: number("agent", 0),
    eyes: number("eyes", 0) > 0,
    object,
    tab: TABS.find((tab) => tab === asked.get("tab")) ?? (object < 0 ? "Decision" : "Belief"),
    speed: speeds.find((speed) => speed === number("speed")) ?? START.speed,
    zoom,
    centre: x && y ? { x, y } : undefined,
  };
  if (numbers.length) return showReplays(numbers, wanted);
  if (!hasReport) return showScenario(0);
  open.numbers = []; // a replay that is still being unpacked stays away
  clearTimeout(open.timer);
  byId("help").hidePopover();
  showReport();
}

const zoomBy = (factor) => change({ zoom: view.zoom * factor });
const moveBy = (across, down) => open.panes[0].house.nudge(across, down);
const stepBy = (steps) => change({ step: view.step + steps, playing: false });
const playOrPause = () =>
  change({ playing: !view.playing, step: view.step < open.last ? view.step : 0 });

function toDecision(onward) {
  const steps = open.panes
    .flatMap(({ replay }) => decisionsOf(replay, view.agent))
    .sort((a, b) => a - b);
  const step = onward ? steps.find((n) => n > view.step) : steps.findLast((n) => n < view.step);
  change({ step: step ?? view.step, tab: "Decision", playing: false });
}

/** Whether the element that has the focus does something of its own with a key. */
function keeps(target, key) {
  if (target.matches("select")) return true;
  if (key === " " && target.matches("button, summary")) return true;
  if (target.matches("input")) return key === "ArrowUp" || key === "ArrowDown";
  const box = target.closest(".panel, .goal, .team, #help");
  const scrolls = box && box.scrollHeight > box.clientHeight;
  return scrolls && [" ", "ArrowUp", "ArrowDown", "Home", "End"].includes(key);
}

function press(event) {
  const { key, shiftKey, target } = event;
  if (byId("viewer").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (keeps(target, key)) return;
  const act = {
    " ": playOrPause,
    ArrowLeft: () => stepBy(shiftKey ? -10 : -1),
    ArrowRight: () => stepBy(shiftKey ? 10 : 1),
    ArrowUp: () => toDecision(false),
    ArrowDown: () => toDecision(true),
    Home: () => stepBy(-open.last),
    End: () => stepBy(open.last),
    "+": () => zoomBy(ZOOM_STEP),
    "=": () => zoomBy(ZOOM_STEP),
    "-": () => zoomBy(1 / ZOOM_STEP),
    f: () => change(WHOLE_HOUSE),
    w: () => moveBy(0, -1),
    a: () => moveBy(-1, 0),
    s: () => moveBy(0, 1),
    d: () => moveBy(1, 0),
    "?": () => byId("help").togglePopover(),
    t: () => change({ eyes: false }),
    o: nextObject,
  }[key.length > 1 ? key : key.toLowerCase()];
  if (act) act();
  else if (/^\d$/.test(key) && Number(key) < open.size) change({ eyes: true, agent: Number(key) });
  else return;
  event.preventDefault();
}

function listen() {
  const chooseArms = () =>
    showReplays([byId("left").value, byId("right").value].map(Number).filter((n) => n >= 0));
  const choices = {
    scenario: showScenario,
    left: chooseArms,
    right: chooseArms,
    object: (object) => change({ object }),
    speed: (speed) => change({ speed }),
  };
  let byMouse = false;
  addEventListener("pointerdown", () => {
    byMouse = true;
  });
  addEventListener("keydown", () => {
    byMouse = false;
  });
  // A control that was clicked gives the keys back to the replay. A click by key has no `detail`.
  byId("viewer").addEventListener("click", ({ detail }) => {
    if (detail && document.activeElement.matches("button, input, summary"))
      document.activeElement.blur();
  });
  for (const [id, choose] of Object.entries(choices)) {
    byId(id).addEventListener("change", ({ target }) => {
      if (byMouse) target.blur(); // so that the arrows step again
      choose(id === "object" ? objectFrom(target.value) : Number(target.value));
    });
  }
  byId("scrub").addEventListener("input", ({ target }) => stepBy(target.value - view.step));
  byId("play").addEventListener("click", playOrPause);
  byId("previous").addEventListener("click", () => stepBy(-1));
  byId("next").addEventListener("click", () => stepBy(1));
  byId("earlier").addEventListener("click", () => toDecision(false));
  byId("later").addEventListener("click", () => toDecision(true));
  byId("closer").addEventListener("click", () => zoomBy(ZOOM_STEP));
  byId("further").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
  addEventListener("keydown", press);
  addEventListener("unhandledrejection", ({ reason }) => {
    const advice = "Write it again with pce, or open it in a newer browser.";
    fill(byId("problem"), `This page cannot be shown (${reason}). ${advice}`).hidden = false;
  });
}

listen();
byId("back").hidden = !hasReport;
fill(byId("signs"), signs());
byId("marks").prepend(...fateSigns());
fill(
  byId("scenario"),
  blocks.map(({ dataset }, n) => armsBeside(n)[0] === n && option(n, dataset.scenario)),
);
followAddress(showAddress);
