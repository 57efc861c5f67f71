// The page of a round. A choice comes from the server, with the order to send back for it.

import { byId, faint, fill, html, onChange } from "../../viewer/web/dom.js";
import { closeDialog, showDialog, showMenu } from "./dialogs.js";
import { notify } from "./link.js";
import { HouseMap, mapKey } from "./map.js";
import { chatOf, factsOf, goalOf, handsOf, teamOf } from "./panels.js";
import { actions, button, counted, once } from "./parts.js";

const MOST_LISTED = 60; // in the list of all actions
const WAITS = { thinking: "Your partner is thinking…", waiting: "Waiting for your partner…" };
const key = (name) => html("kbd", {}, name);

export class RoundPage {
  constructor(send, quit) {
    this.send = send;
    const describe = (spot) => this.describe(spot);
    this.map = new HouseMap(byId("map"), describe, (...click) => this.click(...click));
    this.showChat = onChange(() => {
      // A long message is read from its start.
      const chat = fill(byId("chat"), chatOf(this.scene));
      chat.scrollTop = chat.lastElementChild.offsetTop;
    });
    fill(byId("key"), mapKey());
    byId("quit").addEventListener("click", quit);
    byId("help").addEventListener("click", () => this.help());
    byId("more").addEventListener(
      "click",
      once(() => this.listAll()),
    );
    byId("compose").addEventListener("submit", (event) => this.write(event));
    addEventListener("keydown", (event) => this.press(event));
  }

  show({ title, status, study, scene }, fresh) {
    const asked = status === "asked";
    const byKeyboard = document.activeElement.matches("#round button:focus-visible");
    Object.assign(this, { asked, scene: asked ? scene : { ...scene, moves: [], remarks: [] } });
    if (fresh) this.map.scene = undefined;
    document.title = byId("title").textContent = title;
    byId("quit").textContent = study ? "Leave the study" : "Give up";
    byId("quit").disabled = !(study || asked);
    fill(byId("clock"), html("b", {}, `Step ${scene.step}`), faint(` of at most ${scene.limit}`));
    fill(byId("news"), asked ? scene.news : WAITS[status]).className = asked ? "" : "busy";
    fill(byId("goal"), goalOf(scene));
    fill(byId("hands"), handsOf(scene));
    fill(byId("team"), teamOf(scene));
    const pointing = (spot) => this.pointing(spot);
    fill(
      byId("facts"),
      factsOf(this.scene, (choice) => this.choose(choice), pointing),
    );
    byId("chat-part").hidden = scene.bodies.length < 2;
    byId("team-part").hidden = !byId("team").hasChildNodes();
    this.map.show(scene);
    this.showMoves();
    this.showTalk();
    if (byKeyboard || this.owedFocus) this.focusFirst();
    if (fresh && !scene.step && !sessionStorage.getItem(location.pathname)) this.help();
  }

  /** The last step is not sent, so the page only marks the goal and sets the clock. */
  end({ success, steps }) {
    this.asked = false;
    if (success) byId("clock").firstChild.textContent = `Step ${steps}`;
    const goal = this.scene.goal.map((part) => (success ? { ...part, met: part.count } : part));
    fill(byId("goal"), goalOf({ ...this.scene, goal }));
    for (const id of ["moves", "news", "offers"]) fill(byId(id)).className = "";
  }

  showMoves() {
    this.listed = this.scene.moves.filter(({ group }) => group);
    const groups = Map.groupBy(this.listed, ({ group }) => group);
    const entry = (choice) => {
      const n = this.listed.indexOf(choice);
      return this.entry(choice, key(n < 9 ? `${n + 1}` : ""));
    };
    fill(
      byId("moves"),
      [...groups].map(([group, choices]) => [html("h3", {}, group), choices.map(entry)]),
    ).scrollTop = 0;
  }

  showTalk() {
    const { talk, remarks, chat } = this.scene;
    const offers = remarks.filter(({ group }) => group);
    fill(
      byId("offers"),
      offers.map((choice) => {
        const offer = button("offer", () => this.choose(choice), choice.group);
        return Object.assign(offer, { title: choice.text });
      }),
    );
    byId("cost").textContent = talk.cost ? `each takes ${counted(talk.cost, "step")}` : "are free";
    byId("compose").hidden = !talk.longest;
    byId("words").maxLength = talk.longest;
    byId("send").disabled = !this.asked;
    this.showChat(JSON.stringify(chat), offers.length, this.listed.length);
  }

  /** The choices are made anew at each step, and the keyboard must not lose its place with them. */
  focusFirst() {
    const first = byId("moves").querySelector("button");
    this.owedFocus = !first;
    if (!document.activeElement.matches("input")) first?.focus();
  }

  pointing(spot) {
    const [on, off] = [() => this.map.highlight(spot), () => this.map.highlight(undefined)];
    return { pointerenter: on, pointerleave: off, focusin: on, focusout: off };
  }

  entry(choice, shortcut) {
    const { text, hint, steps, atMost, order, group } = choice;
    const wording = order.tell ? `Say: “${text}”` : text;
    const name = `choice ${["Go on", "For the goal"].includes(group) ? "useful" : ""}`;
    return html(
      "button",
      {
        type: "button",
        class: name,
        click: once(() => this.choose(choice)),
        ...this.pointing(choice),
      },
      shortcut,
      html("span", {}, wording, hint && html("small", {}, ` (${hint})`)),
      steps && html("small", {}, atMost && "up to ", counted(steps, "step")),
    );
  }

  choose({ order }) {
    if (!this.asked) return;
    closeDialog();
    this.send(order);
  }

  async write(event) {
    event.preventDefault();
    const field = byId("words");
    if (!this.asked || !field.value.trim()) return;
    if (!(await this.send({ say: field.value }))) return;
    field.value = "";
    field.blur();
    this.focusFirst();
  }

  /** A spot's name, what is known to be there, its choices, and the one that a click takes. */
  about(spot) {
    const { things, pieces, rooms, moves, remarks } = this.scene;
    const [[sort, index]] = Object.entries(spot);
    const choices = [...moves, ...remarks].filter((choice) => choice[sort] === index);
    const deeds = choices.filter(({ order }) => order.do);
    const looks = deeds.filter(
      ({ object, order }) => object === undefined && /^search/.test(order.do),
    );
    if (sort === "object") {
      const { name, where } = things.find((thing) => thing.index === index);
      const why = deeds.length || !this.asked ? "" : " You cannot pick it up now.";
      return { title: name, text: `It is ${where}.${why}`, choices, main: deeds[0] };
    }
    if (sort === "room") {
      const { name, sight } = rooms[index];
      const text = { seen: "You are here.", unseen: "You have not been here." }[sight];
      return { title: name, text, choices, main: sight === "seen" ? undefined : looks[0] };
    }
    const { name, door, barred } = pieces.find((piece) => piece.index === index);
    const there = things.filter((thing) => thing.piece === index).map((thing) => thing.name);
    const state = barred ? "You cannot open this. " : door ? `It is ${door}. ` : "";
    return {
      title: name,
      text: state + (there.length ? `Here: ${there.join(", ")}.` : ""),
      choices,
      main:
        deeds.find(({ group }) => group === "For the goal") ??
        looks[0] ??
        deeds.find((d) => d.group),
    };
  }

  describe(spot) {
    const { title, text, choices, main } = this.about(spot);
    const click = main
      ? `Click: ${main.text} (${counted(main.steps, "step")})`
      : "Click for choices";
    return [
      html("b", {}, title),
      text && html("div", {}, text),
      choices.length > 0 && html("div", { class: "click" }, click),
    ];
  }

  click(spot, event, all) {
    if (!this.asked) return;
    const { title, text, choices, main } = this.about(spot);
    if (main && !all) return this.choose(main);
    // Furniture must not swallow a click that was meant for a room.
    const piece = this.scene.pieces.find(({ index }) => index === spot.piece);
    const walk = piece && this.about({ room: this.scene.floor.grid[piece.cell] }).main;
    if (walk && !all && !choices.length) return this.choose(walk);
    const entries = [...(walk ? [walk] : []), ...choices].map((choice) => this.entry(choice));
    if (entries.length) showMenu(event, title, text && html("p", {}, text), entries);
    else notify(`There is nothing to do with the ${title} now.`);
  }

  listAll() {
    if (!this.asked) return;
    const list = html("div", { class: "all" });
    const narrow = (words) => {
      const wanted = words.toLowerCase().split(/\s+/);
      const fitting = [...this.scene.moves, ...this.scene.remarks].filter(({ text, order }) =>
        wanted.every((word) => `${order.tell ? "say " : ""}${text}`.toLowerCase().includes(word)),
      );
      const more = fitting.length - MOST_LISTED;
      fill(
        list,
        fitting.slice(0, MOST_LISTED).map((choice) => this.entry(choice)),
        more > 0 && html("p", {}, faint(`Type to find ${more} more.`)),
        !fitting.length && html("p", {}, faint("Nothing fits these words.")),
      );
    };
    const field = html("input", {
      "aria-label": "Search the actions",
      placeholder: "Type to search, as in: put floor",
      input: () => narrow(field.value),
      keydown: (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        list.querySelector("button")?.click();
      },
    });
    narrow("");
    showDialog("", "All that you can do and say", field, list);
  }

  help() {
    sessionStorage.setItem(location.pathname, "has seen the help");
    const { bodies, hands } = this.scene;
    const point = (lead, ...rest) => html("li", {}, html("b", {}, lead), " ", rest);
    const carrying = hands.length
      ? ` You can carry ${counted(hands.length, "thing")} at once.`
      : "";
    showDialog(
      "",
      "How to play",
      html(
        "ol",
        {},
        point("Your goal is on the left.", "Use few steps. Time does not count."),
        point("Search the house.", "Click a room to walk there, and a dark box to open it."),
        point(
          "Bring things.",
          `Click an orange diamond to pick it up, and then the goal.${carrying}`,
        ),
        bodies.length > 1 &&
          point("Work together.", "Write to your partner, or click Tell beside a fact."),
      ),
      html(
        "p",
        { class: "faint" },
        "The list on the right has the same moves, and a right click on the map shows more.",
      ),
      html(
        "p",
        { class: "keys faint" },
        html("span", {}, key("1"), "–", key("9"), " move"),
        html("span", {}, key("↑"), key("↓"), key("Enter"), " choose"),
        html("span", {}, key("T"), " write"),
        html("span", {}, key("A"), " all actions"),
      ),
      actions(button("main", closeDialog, "Start playing")),
    );
  }

  press(event) {
    if (byId("round").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    const dialog = byId("dialog").open && byId("dialog");
    const typing = event.target.matches("input");
    const turn = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const shortcuts = {
      t: () => byId("words").focus(),
      a: () => this.listAll(),
      "?": () => this.help(),
    };
    if (turn) {
      const stops = [...(dialog || byId("moves")).querySelectorAll("button, input")];
      const at = stops.indexOf(document.activeElement);
      stops.at(at < 0 ? Math.min(turn, 0) : (at + turn) % stops.length)?.focus();
    } else if (event.key === "Escape" && typing && !dialog) {
      event.target.blur();
    } else if (event.repeat && !typing && event.key !== "Tab") {
      // A key that is held down would give order after order.
    } else if (typing || dialog) {
      return;
    } else if (/^[1-9]$/.test(event.key) && this.listed[event.key - 1]) {
      this.choose(this.listed[event.key - 1]);
    } else if (event.key.toLowerCase() in shortcuts) {
      shortcuts[event.key.toLowerCase()]();
    } else {
      return;
    }
    event.preventDefault();
  }
}
