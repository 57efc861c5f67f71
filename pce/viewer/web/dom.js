// Making elements. A string always becomes text, so nothing in a trace can become markup.

export const byId = (id) => document.getElementById(id);
export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
export const signed = (number, digits) => (number > 0 ? "+" : "") + number.toFixed(digits);

export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const badge = (agent) => html("span", { class: `badge agent${agent}` }, `${agent}`);
export const faint = (...children) => html("span", { class: "faint" }, children);

export function bar(share) {
  return html("span", { class: "bar" }, html("i", { style: `width: ${100 * share}%` }));
}

export function table(name, headings, rows) {
  const cells = headings.map((heading) => html("th", {}, heading));
  return html("table", { class: name }, html("tr", {}, cells), rows);
}

export function row(name, ...cells) {
  const parts = cells.map((cell) => html("td", {}, cell));
  return html("tr", { class: name }, parts);
}

/** `draw`, skipped while its arguments stay the same. This keeps scrubbing cheap. */
export function onChange(draw) {
  let last = [];
  return (...now) => {
    if (now.length === last.length && now.every((value, i) => value === last[i])) return;
    last = now;
    draw(...now);
  };
}
