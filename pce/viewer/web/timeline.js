// A lane for each agent's subgoals and messages, and one for the goal. Only the cursor ever moves.

import { badge, html, percent } from "./dom.js";
import { fateCounts, fateSign, fateWords, spoken } from "./messages.js";
import { decisionsOf } from "./replay.js";

const LEAST_WORDED = 0.01; // of the timeline's length

/** The runs of frames over which `read` gives the same. */
function runsOf(frames, read) {
  const runs = [];
  for (const frame of frames) {
    const value = read(frame);
    if (runs.length && runs.at(-1).value === value) runs.at(-1).steps += 1;
    else runs.push({ value, from: frame.step, steps: 1 });
  }
  return runs;
}

export class Timeline {
  /** `last` is the end of the clock, which a longer episode beside this one may set. */
  constructor(replay, last, change) {
    this.length = last + 1;
    this.share = (steps) => `${(100 * steps) / this.length}%`;
    this.cursor = html("div", { class: "cursor", style: `width: ${this.share(1)}` });
    const lanes = replay.team.map((agent) => this.agentLane(replay, agent));
    const track = html("div", { class: "track" }, lanes, this.goalLane(replay), this.cursor);
    const stepAt = ({ clientX }) => {
      const { left, width } = track.getBoundingClientRect();
      return Math.floor(((clientX - left) / width) * this.length);
    };
    track.addEventListener("pointerdown", (event) => {
      const { agent, step } = {
        ...event.target.closest(".lane")?.dataset,
        ...event.target.dataset,
      };
      track.setPointerCapture(event.pointerId);
      change({
        step: step ? Number(step) : stepAt(event),
        playing: false,
        ...(agent && { agent: Number(agent) }),
        ...(step && { tab: "Messages" }),
      });
    });
    track.addEventListener("pointermove", (event) => {
      if (track.hasPointerCapture(event.pointerId)) change({ step: stepAt(event) });
    });
    const names = [...replay.team.map(badge), "goal"].map((name) => html("div", {}, name));
    this.element = html(
      "div",
      { class: "timeline" },
      html("div", { class: "names" }, names),
      track,
      replay.messages.some(({ fate }) => fate !== "delivered") &&
        html("div", { class: "fates" }, "Messages:", fateCounts(replay.messages)),
    );
  }

  span({ from, steps }) {
    return `left: ${this.share(from)}; width: ${this.share(steps)}`;
  }

  /** Words for a run, unless it is too short to hold any. */
  within({ steps }, words) {
    return steps / this.length > LEAST_WORDED && html("span", {}, words);
  }

  agentLane(replay, agent) {
    const runs = runsOf(replay.frames.slice(0, -1), (frame) => frame.minds[agent].subgoal);
    const subgoals = runs
      .filter(({ value }) => value)
      .map((run) => {
        const { text, skill } = run.value;
        const name = `subgoal ${skill === "find" || skill === "wait" ? "" : "handling"}`;
        return html(
          "div",
          { class: name, style: this.span(run), title: `step ${run.from}: ${text}` },
          this.within(run, text),
        );
      });
    const ticks = decisionsOf(replay, agent).map((step) =>
      html("div", { class: "tick", style: `left: ${this.share(step)}` }),
    );
    const said = replay.messages
      .filter(({ sender }) => sender === agent)
      .map((message) => {
        const { fate, step, claims, held_back } = message;
        const words = spoken({ claims: claims.length ? claims : held_back });
        const title = `step ${step}, ${fateWords(message)}: ${words}`;
        const style = `left: ${this.share(step + 0.5)}`;
        return html(
          "div",
          { class: `said ${fate}`, style, title, "data-step": step },
          fateSign(fate),
        );
      });
    return html("div", { class: `lane agent${agent}`, "data-agent": agent }, subgoals, ticks, said);
  }

  goalLane({ frames, layout }) {
    const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
    const whole = sum(layout.goal.map(({ count }) => count));
    const levels = runsOf(frames, ({ state }) => sum(state.met) / whole).map((run) => {
      const style = `${this.span(run)}; --level: ${100 * run.value}%`;
      return html(
        "div",
        { class: "level", style, title: percent(run.value) },
        this.within(run, percent(run.value)),
      );
    });
    return html("div", { class: "lane" }, levels);
  }

  show(step) {
    this.cursor.style.transform = `translateX(${100 * step}%)`;
  }
}
