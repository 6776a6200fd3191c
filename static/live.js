// Keeps the page current: on a live event or a finished action, fetch it again and morph it in place.

const offline = document.getElementById("offline");
let fetching = false;
let wanted = false;
let later = null;

// These come just before a change. Fetching for each at once would hold up the change itself.
const LEADS_UP = ["conversations", "history", "notes", "files", "turn for skills"];

// What the person is typing, and whatever is marked data-keep, is never touched.
const isKept = (node) => node.matches?.("form[data-dirty], [data-keep], form[data-filter] input:focus");

const callbacks = {
  beforeNodeMorphed: (node) => !isKept(node),
  beforeNodeRemoved: (node) => !isKept(node) && !node.querySelector?.("form[data-dirty]"),
  beforeAttributeUpdated: (name, node) => !(name === "open" && node.tagName === "DETAILS"),
};

export async function refresh() {
  wanted = true;
  if (fetching || document.hidden) return;
  fetching = true;
  wanted = false;
  const started = performance.now();
  try {
    const url = location.href;
    const response = await fetch(url);
    if (response.status === 401) location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok && url === location.href) show(page.getElementById("app"));
  } catch {
    // The socket's reconnection fetches again.
  }
  // A stream of events, as in an import, must not keep the daemon busy with this page.
  if (wanted) await new Promise((resume) => setTimeout(resume, performance.now() - started));
  fetching = false;
  if (wanted) refresh();
}

function show(fresh) {
  const app = document.getElementById("app");
  const rows = [...app.querySelectorAll(".row")];
  const focused = rows.findIndex((row) => row.contains(document.activeElement));
  Idiomorph.morph(app, fresh, { callbacks });
  htmx.process(app);
  const now = [...app.querySelectorAll(".row")];
  const before = new Set(rows);
  const arrived = now.filter((row) => !before.has(row));
  if (arrived.length < 4) arrived.forEach((row) => row.classList.add("fresh"));
  if (focused >= 0 && document.activeElement === document.body) now[Math.min(focused, now.length - 1)]?.focus();
  document.dispatchEvent(new Event("naseem:refreshed"));
}

function connect(delay = 250) {
  const socket = new WebSocket(`ws://${location.host}/live/`);
  socket.onopen = () => {
    delay = 250;
    offline.hidden = true;
    document.body.dataset.live = "";
    refresh();
  };
  socket.onmessage = ({ data: topic }) => {
    if (!LEADS_UP.includes(topic)) return refresh();
    later ??= setTimeout(() => {
      later = null;
      refresh();
    }, 400);
  };
  socket.onclose = () => {
    delete document.body.dataset.live;
    setTimeout(() => {
      offline.hidden = false;
      connect(Math.min(delay * 2, 4000));
    }, delay);
  };
}

document.addEventListener("visibilitychange", () => wanted && refresh());
if (offline) connect();
