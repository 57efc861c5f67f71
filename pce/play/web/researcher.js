// How far a study's participants are.

import { byId, fill, html, onChange, row, table } from "../../viewer/web/dom.js";
import { ask, pause } from "./link.js";
import { button } from "./parts.js";

const HEADINGS = ["Number", "Id", "Status", "At", "Idle", "Order of conditions", "Code", "", ""];

async function remove(number) {
  if (confirm(`Delete all data of participant ${number}? This cannot be undone.`)) {
    show(await ask("delete", { participant: number }));
  }
}

const line = (person) =>
  row(
    person.status.replace(" ", "-"),
    `${person.number}`,
    person.id,
    [person.status, person.scripted && " (scripted)"],
    [person.stage, person.fault && html("pre", {}, person.fault)],
    person.status !== "finished" && `${person.idle} min`,
    person.conditions.join(", "),
    person.code,
    html("a", { href: `../seat/${person.token}`, title: "For one who has lost theirs" }, "Link"),
    button("", () => remove(person.number), "Delete"),
  );

const show = onChange((text) => {
  const { title, places, participants } = JSON.parse(text);
  const counts = Map.groupBy(participants, ({ status }) => status);
  const summary = [...counts].map(([status, people]) => `${people.length} ${status}`).join(", ");
  fill(
    byId("sheet"),
    html("h1", {}, title),
    html("p", {}, `Places: ${places}. ${summary || "Nobody has begun"}.`),
    participants.length > 0 && table("progress", HEADINGS, participants.map(line)),
  );
});

for (;;) {
  show(await ask("progress"));
  await pause(3000);
}
