// Every action goes through here: it is sent once, shows that it is under way, and is answered.

import { saved, sending } from "./drafts.js";
import { refresh } from "./live.js";
import { element, tell, toast } from "./toast.js";

const question = document.getElementById("question");
const SLOW = 500;
// What was sent and is not yet to be seen on the page. The same again would act on a state that is gone.
const underWay = new Set();

const fail = (message) => tell(message, { kind: "failed" });
const post = (url, source) => htmx.ajax("POST", url, { source: source?.isConnected ? source : toast, swap: "none" });
const announce = ({ message, undo }) => tell(message, { undo: undo && (() => post(undo)) });

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, xhr, requestConfig: request } = event.detail;
  if (request.verb !== "post") return;
  const key = `${request.path} ${new URLSearchParams(request.formData)}`;
  if (underWay.has(key)) return event.preventDefault();
  underWay.add(key);

  const form = elt.closest("form");
  const typed = form && sending(form);
  const button = request.triggeringEvent?.submitter ?? (elt === form ? form.querySelector("button") : elt);
  button?.setAttribute("aria-busy", "true");
  const slow = setTimeout(tell, SLOW, button?.dataset.busy ?? "Working…", { kind: "busy" });

  // Not htmx's own events: they are lost when a live update has taken the button off the page meanwhile.
  // This one also comes before htmx sends a request that was queued behind it.
  xhr.addEventListener("readystatechange", async () => {
    if (xhr.readyState !== xhr.DONE) return;
    clearTimeout(slow);
    if (toast.className === "busy") tell();
    const answer = JSON.parse(xhr.getResponseHeader("HX-Trigger") ?? "{}");
    const [done, failed, asked] = ["done", "failed", "ask"].map((name) => answer[`naseem:${name}`]);
    if (!xhr.status) fail("Naseem is not running. Nothing was saved.");
    else if (xhr.status >= 500) fail("That failed. `naseem doctor` may say why.");
    else if (xhr.status >= 400) fail("That is no longer there, or this page is out of date. Nothing was done.");
    else if (failed) fail(failed.message);
    else if (asked) ask(asked, elt);
    else if (form) saved(form, typed);
    document.getElementById("menu").hidePopover();
    if (xhr.getResponseHeader("HX-Redirect")) return sessionStorage.setItem("answer", JSON.stringify(done ?? {}));
    if (done) announce(done);
    if (failed) refresh();
    else if (!asked) await refresh();
    underWay.delete(key);
    button?.removeAttribute("aria-busy");
  });
});

// The answer is posted from the same element, so that a form's fields go along.
function ask({ question: text, choices, sides = {} }, source) {
  question.querySelector("p").textContent = text;
  const shown = Object.entries(sides).flatMap(([name, lines]) => [
    element("h3", { textContent: name }),
    element("pre", { textContent: lines, dir: "auto", tabIndex: 0 }),
  ]);
  question.querySelector(".sides").replaceChildren(...shown);
  const buttons = Object.entries(choices).map(([name, url]) =>
    element("button", { textContent: name, onclick: () => post(url, source) }),
  );
  buttons.at(-1).className = "primary";
  question.querySelector(".cluster").replaceChildren(element("button", { textContent: "Cancel", autofocus: true }), ...buttons);
  question.showModal();
}

document.addEventListener("naseem:shifted", () => fail("The page changed just as you clicked, so nothing was done."));
// For what is fetched to be shown, such as a menu.
document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, successful, xhr } }) => {
  if (requestConfig.verb !== "get" || (successful && xhr.status !== 204)) return;
  const failed = JSON.parse(xhr.getResponseHeader("HX-Trigger") ?? "{}")["naseem:failed"];
  fail(failed?.message ?? (xhr.status ? "That is no longer there." : "Naseem is not running."));
  refresh();
});

// The answer to an action that led to this page. Going Back must not find that action still under way.
addEventListener("pageshow", () => {
  underWay.clear();
  document.querySelectorAll("[aria-busy]").forEach((each) => each.removeAttribute("aria-busy"));
  announce(JSON.parse(sessionStorage.getItem("answer") ?? "{}"));
  sessionStorage.removeItem("answer");
});
