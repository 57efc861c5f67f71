// Why an agent chose what it did: its tree or its search, its notes, and what a model was asked.

import { badge, bar, faint, html, row, signed, table } from "./dom.js";
import { exchangesAt } from "./replay.js";

const TITLES = new Map([
  ["text", "reasoning"],
  ["agreed", "agreed plan"],
  ["voi", "value of speaking"],
]);

export function decisionPanel(replay, agent, decided, noted) {
  const turn = replay.steps[decided]?.turns[agent];
  const subgoal = turn && replay.frames[decided].minds[agent].subgoal;
  const notes = turn?.notes ?? [];
  const last = notes.findLast((note) => note.tree);
  const drawn = notes.filter((n) => n === last || n.options || n.plans || n.entries);
  return [
    decided < 0
      ? html("p", { class: "faint" }, `Agent ${agent} has noted no decision so far.`)
      : html(
          "h3",
          {},
          badge(agent),
          ` decided in step ${decided}`,
          subgoal && faint(`: ${subgoal.text}`),
        ),
    notes.filter((note) => note.name === "fallback").map(notePart),
    drawn.map(notePart),
    notes
      .filter((note) => note.name !== "fallback" && !drawn.includes(note))
      .map((note) =>
        note.tree ? folded("an earlier, shallower tree", notePart(note)) : notePart(note),
      ),
    exchangesAt(replay, decided, agent).map(exchangePart),
    noted > decided && [
      html("h3", {}, `Noted in step ${noted}`),
      replay.steps[noted].turns[agent].notes.map(notePart),
    ],
  ];
}

function notePart({ name, tree, options, plans, entries, text }) {
  if (plans) return table("tree plans", ["plans and reviews", "reward", "visits"], planRows(plans));
  if (entries) {
    const rows = entries.map(({ do: what, grade, score, mine, chosen }) =>
      row(chosen ? "leaf chosen" : "leaf", what, grade, score.toFixed(2), mine ? "me" : "partner"),
    );
    return table("entries", ["", "grade", "score", "nearer"], rows);
  }
  if (tree) {
    const meanings = { L: "likelihood", G: "gain", C: "cost", U: "utility" };
    const headings = Object.entries(meanings).map(([letter, title]) =>
      html("abbr", { title }, letter),
    );
    return table("tree", ["", ...headings], treeRows(tree, 0, ""));
  }
  if (options) {
    const most = Math.max(...options.map(({ visits }) => visits), 1);
    const rows = options.map(({ do: what, visits, value, prior }, n) =>
      row(
        n ? "leaf" : "leaf chosen",
        [what, bar(visits / most)],
        `${visits}`,
        value.toFixed(2),
        prior.toFixed(2),
      ),
    );
    return table("search", ["", "visits", "value", "prior"], rows);
  }
  const kind = name === "fallback" ? "note warning" : "note";
  return html("p", { class: kind }, html("b", {}, `${TITLES.get(name) ?? name} `), text);
}

function branchesOf(node) {
  if (!("assumption" in node)) return (node.choices ?? []).map((choice) => ["", choice]);
  return [
    ["yes", node.true],
    ["no", node.false],
  ];
}

function isTaken(node) {
  const branches = branchesOf(node);
  return branches.length ? branches.some(([, child]) => isTaken(child)) : node.chosen;
}

function treeRows(node, depth, answer) {
  const branches = branchesOf(node);
  const words = (text) =>
    html(
      "div",
      { style: `--depth: ${depth}` },
      answer && html("i", {}, answer),
      html("span", {}, text),
    );
  if (!branches.length) {
    const figures = [node.L, node.G, node.C].map((figure) => figure.toFixed(2));
    return row(node.chosen ? "leaf chosen" : "leaf", words(node.do), ...figures, signed(node.U, 3));
  }
  const question = "assumption" in node ? `${node.assumption}?` : "one of these";
  const own = html(
    "tr",
    { class: isTaken(node) ? "fork taken" : "fork" },
    html("td", { colspan: 5 }, words(question)),
  );
  return [own, branches.map(([reply, child]) => treeRows(child, depth + 1, reply))];
}

function planRows({ plan, reviews, reward, visits, chosen, revisions }, path = []) {
  const said = reviews.map((review) => html("small", {}, review));
  const words = html(
    "div",
    { style: `--depth: ${path.length}` },
    html("i", {}, path.join(".") || "root"),
    html("details", chosen ? { open: "" } : {}, html("summary", {}, plan), said),
  );
  return [
    row(chosen ? "leaf chosen" : "leaf", words, reward.toFixed(2), `${visits}`),
    revisions.map((child, n) => planRows(child, [...path, n + 1])),
  ];
}

function folded(summary, ...contents) {
  return html("details", {}, html("summary", {}, summary), contents);
}

function exchangePart(exchange) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));
  const passage = (title, value) => [html("h4", {}, asText(title)), html("pre", {}, asText(value))];
  const { stage, messages, reasoning, reply, problem } = exchange;
  const tokens = [exchange.prompt_tokens, exchange.completion_tokens].map(asText).join(" + ");
  return folded(
    [
      `${stage}: prompt and reply `,
      faint(`${tokens} tokens `),
      problem && html("b", {}, "⚠ unusable"),
    ],
    messages.map(({ role, content }) => passage(role, content)),
    reasoning && passage("reasoning", reasoning),
    passage("reply", reply),
    problem && passage("problem", problem),
  );
}
