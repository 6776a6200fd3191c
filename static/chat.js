// The chat's message box, its stream of text, and a view that follows the stream.

const $ = (selector) => document.querySelector(selector);
const thread = $("#thread");
const draftKey = `draft ${location.pathname}`;
let sent = null;

// The message box

if ($("#prompt")) $("#prompt").value ||= sessionStorage.getItem(draftKey) ?? "";
document.addEventListener("input", ({ target }) => target.id === "prompt" && sessionStorage.setItem(draftKey, target.value));

document.addEventListener("keydown", (event) => {
  const plainEnter = event.key === "Enter" && !(event.shiftKey || event.metaKey || event.ctrlKey || event.isComposing);
  if (event.target.id !== "prompt" || !plainEnter) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target.id === "message") sent = $("#prompt").value;
  // A reason that is half typed would keep its card on the page after Allow or Stop.
  else document.querySelectorAll(".approval form").forEach((form) => delete form.dataset.dirty);
  // Otherwise the next card gets the focus, and typing a word with an "a" in it would allow that.
  if (target.closest(".approval") && matchMedia("(hover: hover)").matches) $("#prompt").focus();
});

// The box is emptied only once the daemon has the message, and what was typed since then stays.
document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  if (target.id !== "message" || !xhr.status.toString().startsWith("2")) return;
  if (xhr.getResponseHeader("HX-Trigger")?.includes("naseem:failed")) return;
  const prompt = $("#prompt");
  if (prompt.value.startsWith(sent)) prompt.value = prompt.value.slice(sent.length);
  sessionStorage.setItem(draftKey, prompt.value);
  if ($("#kind").value === "review") $("#kind").value = "chat";
  prompt.focus();
  following = true;
});

// Following the stream, until the person scrolls up

let following = !location.search;
let lastTop = scrollY;
const distanceToEnd = () => document.documentElement.scrollHeight - innerHeight - scrollY;
addEventListener("scroll", () => {
  if (distanceToEnd() < 8) following = true;
  else if (scrollY < lastTop) following = false;
  lastTop = scrollY;
});
// Unfolding a call must not scroll it out of sight.
document.addEventListener("click", ({ target }) => target.closest("summary") && (following = false));

// The stream

let growing = {};

function showGrowing() {
  for (const [id, html] of Object.entries(growing)) {
    const element = document.getElementById(id);
    if (element && "growing" in element.dataset) Idiomorph.morph(element, html, { morphStyle: "innerHTML" });
  }
}

function listen() {
  const socket = new WebSocket(`ws://${location.host}/chat/${thread.dataset.chat}/stream/`);
  socket.onmessage = ({ data }) => {
    growing = JSON.parse(data);
    showGrowing();
  };
  socket.onclose = () => setTimeout(listen, 1000);
}

if (thread) {
  const follow = new ResizeObserver(() => following && scrollBy(0, distanceToEnd()));
  follow.observe($("main"));
  // A page that was fetched a moment ago holds less than the stream has brought since.
  document.addEventListener("naseem:refreshed", showGrowing);
  listen();
}
