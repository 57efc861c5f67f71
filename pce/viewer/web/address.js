// The address and the history: Back, Forward and a reload each return to what was on the screen.

import { byId } from "./dom.js";

// Browsers refuse more than about 100 writes in ten seconds.
const WRITE_GAP = 150; // milliseconds
const WRITE_BURST = 25;

const address = { hash: undefined, spent: -Infinity, timer: undefined, place: undefined };
const reportParts = (selector) => [...byId("report").querySelectorAll(selector)];

/** Rewrites this entry of the history, at once unless writes come too fast. */
export function writeAddress(hash, state = {}) {
  clearTimeout(address.timer);
  // A notebook's frame has no address, and an entry that was left is not ours to write.
  if (location.protocol === "about:" || location.hash !== address.hash) return;
  address.spent = Math.max(address.spent, performance.now() - WRITE_BURST * WRITE_GAP);
  const wait = address.spent - performance.now();
  if (wait > 0) {
    address.timer = setTimeout(writeAddress, wait, hash, state);
    return;
  }
  address.spent += WRITE_GAP;
  history.replaceState({ ...history.state, ...state }, "", hash);
  address.hash = location.hash;
}

function keepPlace() {
  if (byId("report").hidden || location.hash !== address.hash) return;
  address.place = {
    top: scrollY,
    link: reportParts("a").indexOf(document.activeElement),
    unfolded: reportParts("details").map(({ open }) => open),
  };
  writeAddress(undefined, { place: address.place });
}

export function showReport() {
  const { top = 0, link, unfolded = [] } = history.state?.place ?? address.place ?? {};
  byId("viewer").hidden = true;
  byId("report").hidden = false;
  for (const [n, details] of reportParts("details").entries()) details.open = unfolded[n];
  reportParts("a")[link]?.focus({ preventScroll: true });
  scrollTo(0, top);
}

/** Calls `show` with what the address asks for, now and whenever it changes. */
export function followAddress(show) {
  const read = () => {
    clearTimeout(address.timer);
    address.hash = location.hash;
    show(new URLSearchParams(location.hash.slice(1)));
  };
  history.scrollRestoration = "manual"; // the browser would scroll while the report is hidden
  addEventListener("popstate", read);
  addEventListener("scrollend", keepPlace);
  addEventListener("beforeunload", keepPlace);
  byId("report").addEventListener("toggle", keepPlace, true);
  byId("report").addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    address.spent = -Infinity; // this write cannot wait
    keepPlace();
    history.pushState({ fromReport: true }, "", link.hash);
    read();
  });
  byId("back").addEventListener("click", (event) => {
    if (!history.state?.fromReport) return;
    event.preventDefault();
    history.back();
  });
  // The plots above a place must have their height before it can be found.
  Promise.allSettled(reportParts("img").map((plot) => plot.decode())).then(read);
}
