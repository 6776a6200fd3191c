// What is typed into a form stays in this browser until it is saved or discarded.

import { refresh } from "./live.js";
import { element, tell } from "./toast.js";

const PREFIX = "draft ";
const KEPT_FOR = 7 * 24 * 3600 * 1000;

// A password is never stored, nor what stands beside one.
const keepsDraft = (form) => form.matches("[id][hx-post]:not([data-keep], [data-no-draft], :has([type=password]))");
// A form in a row is known by its entry, on whichever page that shows.
const keyOf = (form) =>
  PREFIX + [form.dataset.inline ?? location.pathname, form.id, form.elements.key?.value ?? ""].join(" ");
const fieldsOf = (form) => [...form.querySelectorAll("input[name], textarea[name], select[name]")];
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const valuesOf = (form) => Object.fromEntries(fieldsOf(form).map((field) => [field.name, valueOf(field)]));
const stored = (key) => JSON.parse(localStorage.getItem(key));
const draftKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
const isTyped = (field) => field.matches("textarea, input:not([type=hidden], [type=checkbox], [type=file])");

function remember(form, open = true) {
  if (!keepsDraft(form)) return false;
  const { base, text } = form.elements;
  const differs = base ? base.value !== text.value : fieldsOf(form).some((f) => isTyped(f) && f.value !== f.defaultValue);
  const reopen = open && form.dataset.inline && { url: form.dataset.inline, page: location.pathname, row: form.closest(".row").id };
  const entry = form.dataset.inline && text?.defaultValue;
  if (differs) localStorage.setItem(keyOf(form), JSON.stringify({ values: valuesOf(form), at: Date.now(), reopen, entry }));
  else localStorage.removeItem(keyOf(form));
  return differs;
}

function fill(form, values) {
  for (const field of fieldsOf(form)) {
    if (field.name in values && field.type !== "file") field[field.type === "checkbox" ? "checked" : "value"] = values[field.name];
  }
  form.dataset.dirty = "";
  form.closest("details")?.setAttribute("open", "");
}

// Once for each form, or what is typed in another tab would appear in this one.
const met = new WeakSet();
function restore() {
  for (const form of [...document.forms].filter((each) => !met.has(each) && keepsDraft(each))) {
    met.add(form);
    const draft = stored(keyOf(form));
    if (draft) fill(form, draft.values);
    if (draft && form.dataset.inline) remember(form);
  }
}

function release(form) {
  delete form.dataset.dirty;
  delete form.dataset.inline;
}

export const sending = valuesOf;

// Typing that went on after the form was sent is kept, and is now an edit of what was saved.
export function saved(form, sent) {
  const unchanged = JSON.stringify(sent) === JSON.stringify(valuesOf(form));
  if (form.elements.base) form.elements.base.value = sent.text;
  if (!unchanged) {
    for (const field of "reset" in form.dataset ? fieldsOf(form).filter(isTyped) : []) {
      if (field.value.startsWith(sent[field.name])) field.value = field.value.slice(sent[field.name].length);
    }
    return remember(form);
  }
  localStorage.removeItem(keyOf(form));
  release(form);
  if ("reset" in form.dataset) form.reset();
}

// Escape only puts a row's form away. Cancel and Discard drop the draft, with Undo.
export function close(form, { discard }) {
  const [key, row, url] = [keyOf(form), form.closest(".row"), form.dataset.inline];
  if (remember(form, false)) {
    const draft = localStorage.getItem(key);
    if (discard) localStorage.removeItem(key);
    const undo = () => {
      localStorage.setItem(key, draft);
      url ? open({ url, row: row.id }) : fill(form, stored(key).values);
      tell();
    };
    discard ? tell("Discarded what you typed.", { undo }) : tell("Your draft is kept. Edit brings it back.");
  }
  release(form);
  form.reset();
  row?.focus();
  refresh();
}

// The entry may have gone from the page, and what was typed for it must still be reachable.
function open({ url, row: id }) {
  let row = document.getElementById(id);
  if (!row) document.querySelector("main > header").after((row = element("div", { id, className: "row" })));
  htmx.ajax("GET", url, { source: row, target: row, swap: "innerHTML" });
}

// A purge cannot reach this browser, so the drafts are shown to the daemon after each one.
let purgeSeen = "";
async function followPurge() {
  const last = document.getElementById("app")?.dataset.lastPurge ?? "";
  if (last === purgeSeen) return;
  const done = await Promise.all(draftKeys().map((key) => purge(key).catch(() => false)));
  if (done.every(Boolean)) purgeSeen = last;
}

async function purge(key) {
  const [asStored, draft] = [localStorage.getItem(key), stored(key)];
  const texts = Object.entries({ ...draft.values, entry: draft.entry }).filter(([, value]) => typeof value === "string");
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const response = await fetch("/drafts/purge/", { method: "POST", headers, body: new URLSearchParams(texts) });
  const { entry, ...left } = await response.json();
  if (localStorage.getItem(key) !== asStored) return false;
  const form = [...document.forms].find((each) => keepsDraft(each) && keyOf(each) === key);
  if (entry !== draft.entry) {
    localStorage.removeItem(key);
    form?.closest(".row").remove();
  } else if (Object.keys(left).some((name) => left[name] !== draft.values[name])) {
    localStorage.setItem(key, JSON.stringify({ ...draft, values: { ...draft.values, ...left } }));
    if (form) fill(form, left);
  }
  return true;
}

document.addEventListener("naseem:refreshed", followPurge);
document.addEventListener("input", ({ target: { form } }) => {
  if (!form || "filter" in form.dataset) return;
  form.dataset.dirty = "";
  remember(form);
});
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-cancel]")) close(target.closest("form"), { discard: true });
});
for (const name of ["htmx:afterSwap", "naseem:refreshed"]) document.addEventListener(name, restore);

restore();
followPurge().then(() => {
  for (const key of draftKeys()) {
    const { at, reopen } = stored(key);
    if (Date.now() - at > KEPT_FOR) localStorage.removeItem(key);
    else if (reopen?.page === location.pathname) open(reopen);
  }
});
