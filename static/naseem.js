// Answers to actions, filters, the menu and the keyboard.

import { refresh } from "./live.js";

const $ = (selector, within = document) => within?.querySelector(selector);
const [toast, menu, question] = [$("#toast"), $("#menu"), $("#question")];
const post = (url) => htmx.ajax("POST", url, { source: toast, swap: "none" });
let toastTimer;

function tell(message, { undo, failed } = {}) {
  clearTimeout(toastTimer);
  toast.replaceChildren();
  toast.classList.toggle("failed", Boolean(failed));
  if (!message) return;
  toast.append(Object.assign(document.createElement("span"), { textContent: message, dir: "auto" }));
  if (undo) {
    toast.append(Object.assign(document.createElement("button"), { textContent: "Undo", onclick: () => post(undo) }));
  }
  toastTimer = setTimeout(tell, failed || undo ? 10000 : 4000);
}

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  const form = target.closest("form[data-dirty]");
  if (form) form.dataset.dirty = "sent";
});
document.addEventListener("naseem:done", ({ target, detail }) => {
  const form = target.closest?.("form");
  // Typing that went on after the form was sent is kept.
  if (form?.dataset.dirty === "sent") {
    delete form.dataset.dirty;
    if ("reset" in form.dataset) form.reset();
  }
  menu.hidePopover();
  tell(detail.message, detail);
  refresh();
});
document.addEventListener("naseem:failed", ({ detail }) => {
  tell(detail.message, { failed: true });
  refresh();
});
document.addEventListener("naseem:ask", ({ detail }) => {
  $("p", question).textContent = detail.question;
  Object.assign($(".primary", question), { textContent: detail.button, onclick: () => post(detail.url) });
  question.showModal();
});
document.addEventListener("htmx:responseError", ({ detail }) => {
  const stale = detail.xhr.status < 500;
  tell(stale ? "This page is out of date. Reload it." : "That failed. `naseem doctor` may say why.", { failed: true });
});
document.addEventListener("htmx:sendError", () => tell("Naseem is not running. Nothing was saved.", { failed: true }));

// A form marked data-filter writes its fields to the address and refreshes; any other is now being typed in.
document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (!form) return;
  if (!("filter" in form.dataset)) return void (form.dataset.dirty = "");
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(filled)}`);
  refresh();
});
document.addEventListener("submit", (event) => "filter" in event.target.dataset && event.preventDefault());

function cancel(form) {
  delete form.dataset.dirty;
  form.closest(".row")?.focus();
  refresh();
}
document.addEventListener("click", ({ target }) => target.closest("[data-cancel]") && cancel(target.closest("form")));

// A button with hx-target="#menu" loads the menu, which opens beneath it.
document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target !== menu) return;
  const opener = detail.requestConfig.elt;
  const anchor = opener.getBoundingClientRect();
  opener.focus();
  menu.showPopover();
  menu.style.left = `${Math.max(8, Math.min(anchor.left, innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.max(8, Math.min(anchor.bottom + 4, innerHeight - menu.offsetHeight - 8))}px`;
  $("button, a", menu)?.focus();
});
document.addEventListener("contextmenu", (event) => {
  const opener = $('[hx-target="#menu"]', event.target.closest("#sidebar li") ?? null);
  if (!opener) return;
  event.preventDefault();
  // Some systems send this on the press, and the release would close a menu opened now.
  if (event.buttons) document.addEventListener("pointerup", () => opener.click(), { once: true });
  else opener.click();
});

function step(items, by) {
  const at = items.findIndex((item) => item.contains(document.activeElement));
  items[Math.max(0, Math.min(at + by, items.length - 1))]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const command = event.metaKey || event.ctrlKey;
  if (command && (key === "s" || (key === "Enter" && target.form))) {
    event.preventDefault();
    (target.form ?? $("form[data-dirty]"))?.requestSubmit();
  } else if (key === "Escape" && $("[data-cancel]", target.form ?? null)) {
    cancel(target.form);
  } else if (menu.contains(target) && (key === "ArrowDown" || key === "ArrowUp")) {
    event.preventDefault();
    step([...menu.querySelectorAll("button:enabled, a")], key === "ArrowDown" ? 1 : -1);
  } else if (command || event.altKey || target.matches("input, textarea, select") || question.open) {
    return;
  } else if (key === "/") {
    event.preventDefault();
    const search = $("input[type=search]");
    search ? search.focus() : location.assign("/memory/#search");
  } else if (key === "j" || key === "k") {
    step([...document.querySelectorAll(".row[tabindex]")], key === "j" ? 1 : -1);
  } else if (/^[a-z]$/.test(key)) {
    // A button with data-key answers to that letter, in the row that has the focus.
    const row = target.closest(".row");
    const button = $(`[data-key="${key}"]`, row) ?? (key === "u" ? $("button", toast) : null);
    if (!button) return;
    event.preventDefault();
    button.click();
  }
});
