// A lane for each agent's subgoals and messages, and one for the goal. Only the cursor ever moves.

import { badge, html, percent } from "./dom.js";
import { fateCounts, fateSign, fateWords, markOf, spoken } from "./messages.js";
import { decisionsOf } from "./replay.js";
import { loadWords } from "./status.js";

const LEAST_WORDED = 0.01; // of the timeline's length
const MARK = 0.05; // the share of it that a word beside a message takes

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
    const sent = replay.messages.filter(({ sender }) => sender === agent);
    const said = sent.map((message, n) => {
      const next = sent[n + 1]?.step ?? this.length;
      const mark = (next - message.step) / this.length > MARK && markOf(message);
      const { fate, step, claims, held_back } = message;
      const words = spoken({ claims: claims.length ? claims : held_back });
      const title = `step ${step}, ${fateWords(message)}: ${words}`;
      const style = `left: ${this.share(step + 0.5)}`;
      return html(
        "div",
        { class: `said ${fate}`, style, title, "data-step": step },
        fateSign(fate),
        mark && html("small", {}, mark),
      );
    });
    return html(
      "div",
      { class: `lane agent${agent}`, "data-agent": agent },
      subgoals,
      this.grips(replay, agent),
      ticks,
      this.meetings(sent),
      said,
    );
  }

  /** A stripe while an agent has hold of a heavy object, and an arrow where it lets go. */
  grips(replay, agent) {
    const runs = runsOf(replay.frames, ({ state }) => loadWords(replay, state, agent));
    const stripes = runs
      .filter(({ value }) => value)
      .map((run) => {
        const name = run.value.startsWith("carries") ? "grip lifted" : "grip";
        return html("div", { class: name, style: this.span(run), title: run.value });
      });
    const drops = replay.steps.map(({ turns }, step) => {
      const { action, failure } = turns[agent];
      if (action.type !== "LetGo" || failure) return undefined;
      const style = `left: ${this.share(step + 1)}`;
      return html("div", { class: "event dropped", style, title: `step ${step}: lets go` }, "▼");
    });
    return [stripes, drops];
  }

  /** A flag at each step for which a meeting was called. */
  meetings(messages) {
    return messages
      .flatMap(({ claims }) => claims)
      .filter(({ type, step }) => type === "Meet" && step >= 0 && step < this.length)
      .map(({ step, text }) =>
        html(
          "div",
          { class: "event meeting", style: `left: ${this.share(step)}`, title: text },
          "⚑ meeting",
        ),
      );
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
