// The goal, the hands, the team, the facts and the messages.

import { faint, html } from "../../viewer/web/dom.js";
import { colourOf, initialOf, isTelling } from "./map.js";
import { button } from "./parts.js";

const capital = (words) => words[0].toUpperCase() + words.slice(1);

export function goalOf({ goal, wholeGoal, bodies }) {
  const parts = goal.map(({ text, count, met }) =>
    html(
      "li",
      { class: met >= count ? "met" : "" },
      html("span", {}, text),
      html("b", {}, met >= count ? "✓" : `${met}/${count}`),
    ),
  );
  const advice = bodies.length > 1 ? " Watch your partner, or ask." : "";
  const doubt = goal.length ? "There may be more." : `You have not been told the goal.${advice}`;
  const hints = new Set([...goal.map(({ hint }) => hint), !wholeGoal && doubt]);
  return [html("ul", {}, parts), [...hints].map((hint) => hint && html("p", {}, faint(hint)))];
}

export function handsOf({ hands, packed }) {
  const slots = hands.map((name) => html("span", { class: name ? "full" : "" }, name ?? "empty"));
  return [
    html("div", { class: "slots" }, slots),
    !hands.length && faint("You cannot carry anything."),
    packed && html("p", {}, `Packed inside: ${packed}.`),
  ];
}

export function teamOf(scene) {
  const partners = scene.bodies.slice(1).map(({ agent, about }) => {
    const badge = html(
      "span",
      { class: `badge ${colourOf(scene, agent)}` },
      initialOf(scene, agent),
    );
    return html("p", {}, badge, " ", about);
  });
  return [partners, scene.roles.map((role) => html("p", {}, faint(role)))];
}

/** `pointing` gives the attributes that tie an element to a spot on the map. */
export function factsOf(scene, choose, pointing) {
  const fact = (name, words, spot, choice) =>
    html(
      "li",
      { class: name, ...pointing(spot) },
      html("span", {}, words),
      choice && button("tell", () => choose(choice), "Tell"),
    );
  const things = scene.things
    .filter((thing) => isTelling(scene, thing) && !thing.delivered)
    .sort((a, b) => b.wanted - a.wanted || a.name.localeCompare(b.name))
    .map(({ index, name, where, wanted, hearsay, piece, room }) =>
      fact(
        wanted ? "wanted" : "",
        [html("b", {}, capital(name)), ` ${where}`, hearsay && faint(" (so you were told)")],
        { piece: piece ?? undefined, room },
        scene.remarks.find(({ kind, object }) => kind === "at" && object === index),
      ),
    );
  const rooms = scene.rooms.flatMap(({ name, left }, room) =>
    left ? [fact("", [html("b", {}, capital(name)), `: ${left}`], { room })] : [],
  );
  const others = scene.remarks.filter(({ kind }) => kind === "done" || kind === "searched");
  return [
    !things.length && html("p", {}, faint("You know of nothing to pick up.")),
    html("ul", {}, things, rooms),
    others.length > 0 && html("h3", {}, "News to your partner"),
    html(
      "ul",
      {},
      others.map((choice) => fact("", choice.text, choice, choice)),
    ),
  ];
}

export function chatOf(scene) {
  if (!scene.chat.length) return html("p", {}, faint("No messages yet."));
  return scene.chat.map(({ agent, step, lines }) => {
    const { name } = scene.bodies.find((body) => body.agent === agent);
    const soon = scene.talk.cost ? "on its way" : "goes with your next move";
    const when = step < 0 ? soon : `step ${step}`;
    return html(
      "div",
      { class: `message ${agent === scene.me ? "own" : ""} ${colourOf(scene, agent)}` },
      html("small", {}, `${name} · ${when}`),
      lines.map((line) => html("div", {}, line)),
    );
  });
}
