// One replay: its house, its panels and its timeline.

import { decisionPanel } from "./decision.js";
import { faint, fill, html, onChange } from "./dom.js";
import { House } from "./house.js";
import { messagesPanel } from "./messages.js";
import { agentLines, beliefPanel, goalList } from "./status.js";
import { Timeline } from "./timeline.js";

export const TABS = ["Decision", "Messages", "Belief"];

export class Pane {
  constructor(replay, last, change) {
    this.replay = replay;
    this.house = new House(replay, change);
    this.timeline = new Timeline(replay, last, change);
    const button = (click, ...words) => html("button", { type: "button", click }, words);
    this.members = replay.team.map((agent) => button(() => change({ agent })));
    this.tabs = TABS.map((tab) =>
      button(() => change({ tab }), tab, tab === "Messages" && faint(` ${replay.messages.length}`)),
    );
    // Guesses come and go, and the house below them should keep its size.
    const guessing = replay.frames[0].minds.some(({ knows }) => knows.told);
    const goal = html("ul", { class: guessing ? "goal guessing" : "goal" });
    const panel = html("div", { class: "panel" });
    this.showGoal = onChange((met, knows) => fill(goal, goalList(replay, met, knows)));
    this.showPanel = onChange((draw, ...parts) => {
      const focused = panel.querySelector(":focus")?.dataset.message;
      fill(panel, draw(replay, ...parts));
      panel.querySelector(`[data-message="${focused}"]`)?.focus({ preventScroll: true });
      panel.scrollTop = panel.querySelector(".latest")?.offsetTop ?? 0;
    });
    this.change = change;
    const title = html("h2", {}, replay.label, faint(` ${replay.outcome}`));
    const team = html("div", { class: "team" }, this.members);
    const reasons = html("div", { class: "reasons" }, html("nav", {}, this.tabs), panel);
    const parts = [html("div", { class: "head" }, title, goal), this.house.element];
    parts.push(html("aside", {}, team, reasons), this.timeline.element);
    const shape = replay.layout.width < 1.25 * replay.layout.height ? "tall" : "low";
    this.element = html("section", { class: `pane ${shape} of${replay.team.length}` }, parts);
  }

  /** Beside a longer episode or a larger team, the last frame or agent stands in. */
  moment({ step, agent }) {
    const { frames, steps, team } = this.replay;
    return { frame: frames[Math.min(step, steps.length)], agent: Math.min(agent, team.length - 1) };
  }

  show(view) {
    const { replay } = this;
    const { frame, agent } = this.moment(view);
    const { knows, beliefs, decided, noted } = frame.minds[agent];
    this.house.show(frame, { ...view, agent });
    this.timeline.show(view.step);
    this.showGoal(view.eyes ? knows.met : frame.state.met, view.eyes ? knows : undefined);
    for (const [n, member] of this.members.entries()) {
      fill(member, agentLines(replay, frame, n)).setAttribute("aria-pressed", n === agent);
      member.title = [...member.children]
        .slice(1)
        .map((line) => line.textContent)
        .join("\n");
    }
    for (const [n, tab] of this.tabs.entries())
      tab.setAttribute("aria-pressed", TABS[n] === view.tab);
    const { object, tab } = view;
    if (tab === "Decision") this.showPanel(decisionPanel, agent, decided, noted);
    else if (tab === "Messages") this.showPanel(messagesPanel, frame.said, this.change);
    else this.showPanel(beliefPanel, agent, object, knows, beliefs, frame.state.place[object]);
  }
}
