// Keeps the page current: on a live event or a finished action, fetch it again and morph it in place.

import { whileAiming } from "./pointer.js";

const offline = document.getElementById("offline");
let fetching = false;
// Each is called once a page that was fetched after it asked is on show.
let waiting = [];
// By the daemon's clock: its latest change, and the moment that the page shows.
let changedAt = 0;
let shownAt = Number(document.getElementById("app")?.dataset.asOf);
const isBehind = () => waiting.length || changedAt > shownAt;

// What the person is typing, with its row, and whatever is marked data-keep, is never touched.
const KEPT = "form[data-dirty], .row:has(> form[data-inline]), [data-keep], form[data-filter] :is(input, textarea):focus";
const isKept = (node) => node.matches?.(KEPT);

export function refresh() {
  const shown = new Promise((resume) => waiting.push(resume));
  catchUp();
  return shown;
}

async function catchUp() {
  if (fetching || document.hidden || !isBehind()) return;
  fetching = true;
  const [served, url, started] = [waiting, location.href, performance.now()];
  waiting = [];
  shownAt = Math.max(shownAt, changedAt);
  let took = 0;
  try {
    const response = await fetch(url);
    if (response.status === 401) location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("app");
    took = performance.now() - started;
    if (fresh) await whileAiming(() => url === location.href && show(fresh));
  } catch {
    // The socket's reconnection fetches again.
  }
  served.forEach((resume) => resume());
  // A stream of events, as in an import, must not keep the daemon busy with this page.
  if (isBehind()) await new Promise((resume) => setTimeout(resume, took));
  fetching = false;
  catchUp();
}

function show(fresh) {
  const app = document.getElementById("app");
  const rows = [...app.querySelectorAll(".row")];
  const focused = rows.findIndex((row) => row.contains(document.activeElement));
  const rewired = new Set();
  const callbacks = {
    beforeNodeMorphed: (node) => !isKept(node),
    beforeNodeRemoved: (node) => !isKept(node) && !node.querySelector?.("form[data-dirty]"),
    beforeAttributeUpdated(name, node, kind) {
      if (kind === "remove" && (name === "hx-post" || name === "hx-get")) rewired.add(node);
      return name !== "aria-busy" && !(name === "open" && node.tagName === "DETAILS");
    },
  };
  shownAt = Number(fresh.dataset.asOf);
  Idiomorph.morph(app, fresh, { callbacks });
  rewired.forEach(withoutHandlers);
  htmx.process(app);
  const now = [...app.querySelectorAll(".row")];
  const before = new Set(rows);
  const arrived = now.filter((row) => !before.has(row));
  if (arrived.length < 4) arrived.forEach((row) => row.classList.add("fresh"));
  if (focused >= 0 && document.activeElement === document.body) now[Math.min(focused, now.length - 1)]?.focus();
  document.dispatchEvent(new Event("naseem:refreshed"));
}

// htmx leaves its handler on an element that has lost its action, so Connect would go on disconnecting.
function withoutHandlers(node) {
  const [copy, hadFocus] = [node.cloneNode(false), node === document.activeElement];
  copy.removeAttribute("aria-busy");
  copy.append(...node.childNodes);
  node.replaceWith(copy);
  if (hadFocus) copy.focus();
}

function connect(delay = 250, wasLost = false) {
  const socket = new WebSocket(`ws://${location.host}/live/`);
  socket.onopen = () => {
    delay = 250;
    offline.hidden = true;
    document.body.dataset.live = "";
    if (wasLost) refresh();
  };
  socket.onmessage = ({ data }) => {
    changedAt = Math.max(changedAt, Number(data));
    catchUp();
  };
  socket.onclose = () => {
    delete document.body.dataset.live;
    // The next daemon's clock may be another.
    changedAt = 0;
    setTimeout(() => {
      offline.hidden = false;
      connect(Math.min(delay * 2, 4000), true);
    }, delay);
  };
}

document.addEventListener("visibilitychange", catchUp);
if (offline) connect();
