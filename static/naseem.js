// Filters, the menu and the keyboard.

import "./actions.js";
import { close } from "./drafts.js";
import { refresh } from "./live.js";
import { toast } from "./toast.js";

const $ = (selector, within = document) => within?.querySelector(selector);
const [menu, question] = [$("#menu"), $("#question")];

// A form marked data-filter writes its fields to the address and refreshes.
document.addEventListener("input", ({ target: { form } }) => {
  if (!form || !("filter" in form.dataset)) return;
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(filled)}`);
  refresh();
});
document.addEventListener("submit", (event) => "filter" in event.target.dataset && event.preventDefault());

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
  } else if (key === "Escape" && target.form?.dataset.inline) {
    close(target.form, { discard: false });
  } else if (event.repeat && (key === "Enter" || key === " ") && target.matches("button")) {
    // A key that is held down would go on to press whichever button gets the focus next.
    event.preventDefault();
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
    const rows = [...document.querySelectorAll(".row[tabindex]")].filter((row) => !row.closest("details:not([open])"));
    step(rows, key === "j" ? 1 : -1);
  } else if (/^[a-z]$/.test(key) && !event.repeat) {
    // A button with data-key answers to that letter, in the row that has the focus.
    const row = target.closest(".row");
    const button = $(`[data-key="${key}"]`, row) ?? (key === "u" ? $("button", toast) : null);
    if (!button) return;
    event.preventDefault();
    button.click();
  }
});
