// The signs on the house, and their key.

import { html, svg } from "./dom.js";

export const around = ({ x, y }, r) => ({ x: x - r, y: y - r, width: 2 * r, height: 2 * r });

export function objectSign(r, { carrier, heavy }, hidden, attributes = {}) {
  const diamond = `M0 ${-r}L${r} 0L0 ${r}L${-r} 0z`;
  const basket = `M${-r} ${-r * 0.6}H${r}L${r * 0.6} ${r * 0.8}H${-r * 0.6}z`;
  const weight = `M${-r * 0.7} ${-r}H${r * 0.7}L${r * 1.3} ${r}H${-r * 1.3}z`;
  const name = `thing ${carrier ? "carrier" : ""} ${heavy ? "heavy" : ""} ${hidden ? "hidden" : ""}`;
  const d = heavy ? weight : carrier ? basket : diamond;
  return svg("path", { class: name, d, ...attributes });
}

export function truthSign(r) {
  const ticks = [-1, 1].map(
    (s) => `M${s * r * 0.7} 0H${s * r * 1.4}M0 ${s * r * 0.7}V${s * r * 1.4}`,
  );
  const d = `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0${ticks.join("")}`;
  return [svg("path", { class: "halo", d }), svg("path", { class: "sights", d })];
}

export function speechSign(x, y) {
  const d = `M${x} ${y}v-14q0 -3 3 -3h16q3 0 3 3v7q0 3 -3 3h-14z`;
  return [svg("path", { class: "speech", d }), svg("text", { x: x + 11, y: y - 14 }, "…")];
}

export function signs() {
  const tile = (name) => svg("g", { class: name }, svg("rect", around({ x: 0, y: 0 }, 9)));
  const disc = (name) => svg("g", { class: name }, svg("circle", { r: 9 }));
  return [
    [objectSign(8, {}), "goal object"],
    [objectSign(8, {}, true), "the same, in a closed container"],
    [objectSign(8, { carrier: true }), "carrier"],
    [objectSign(7, { heavy: true }), "heavy object, joined to those who hold it"],
    [tile("piece closed"), "closed container"],
    [tile("piece open"), "open container"],
    [tile("piece"), "other furniture"],
    [tile("target"), "where the goal wants something"],
    [tile("target guessed"), "a target that the agent only guesses"],
    [tile("piece heard"), "a piece that the agent was only told of"],
    [tile("piece lit"), "a target that is switched on"],
    [disc("route agent0"), "where an agent is going"],
    [disc("body remembered agent1"), "a partner, where it was last seen"],
    [svg("g", { transform: "translate(-11 9)" }, speechSign(0, 0)), "an agent speaks"],
    [svg("path", { class: "doors", d: "M-10 0h20" }), "a doorway"],
    [tile("floor visited"), "a room that the agent saw earlier"],
    [tile("floor unseen"), "a room that the agent has not seen"],
    [tile("shade"), "believed: darker is likelier"],
    [truthSign(7), "where the chosen object really is"],
  ].map(([sign, meaning]) => [
    html("dt", {}, svg("svg", { viewBox: "-11 -11 22 22", width: 22 }, sign)),
    html("dd", {}, meaning),
  ]);
}
