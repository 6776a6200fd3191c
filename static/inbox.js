// The Inbox's marks show at once and reach the daemon in order, so that no click or key waits or is lost.

import { refresh } from "./live.js";

const rows = () => [...document.querySelectorAll("#proposals [data-proposal]")];
// By proposal id: marks that the page from the daemon does not show yet, and those of them still to be sent.
const marks = new Map();
const unsent = new Map();
let sending = Promise.resolve();
let keys = Promise.resolve();
let requests = 0;

const choiceOf = (row) => marks.get(row.dataset.proposal) ?? row.dataset.choice;

function paint() {
  const apply = document.getElementById("apply");
  if (!apply) return;
  const counts = { approve: Number(apply.dataset.approve), skip: Number(apply.dataset.skip), "": 0 };
  for (const row of rows()) {
    const choice = choiceOf(row);
    counts[row.dataset.choice] -= 1;
    counts[choice] += 1;
    row.classList.toggle("faded", choice === "skip");
    for (const button of row.querySelectorAll("[data-mark]")) button.ariaPressed = button.value === choice;
  }
  apply.value = `${counts.approve} ${counts.skip}`;
  apply.textContent = counts.approve || counts.skip ? `Apply ${counts.approve} approved, ${counts.skip} skipped` : "Apply";
}

async function send() {
  if (!unsent.size) return;
  const batch = [...unsent];
  unsent.clear();
  requests += 1;
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const request = { method: "POST", headers, body: new URLSearchParams(batch), keepalive: true };
  const response = await fetch("/inbox/mark/", request).catch(() => null);
  requests -= 1;
  // Marks that did not arrive go with the next try, unless they were changed meanwhile.
  if (!response?.ok) for (const [id, choice] of batch) if (!unsent.has(id)) unsent.set(id, choice);
}

const sendInTurn = () => (sending = sending.then(send));

function mark(row, choice) {
  marks.set(row.dataset.proposal, choice);
  unsent.set(row.dataset.proposal, choice);
  paint();
  sendInTurn();
}

document.addEventListener("naseem:refreshed", () => {
  if (unsent.size) sendInTurn();
  else if (!requests) {
    for (const row of rows()) if (choiceOf(row) === row.dataset.choice) marks.delete(row.dataset.proposal);
  }
  paint();
});
addEventListener("pagehide", send);

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-mark]");
  const row = button?.closest("[data-proposal]");
  if (row) mark(row, choiceOf(row) === button.value ? "" : button.value);
});

// Apply, Approve all and Skip all wait for the keys and marks that came before them.
document.addEventListener("htmx:confirm", async (event) => {
  if (!event.target.matches("[data-after-marks]")) return;
  event.preventDefault();
  await keys;
  await sendInTurn();
  marks.clear();
  event.detail.issueRequest(true);
});

// Past the first or last row, the next page takes this one's place.
async function move(row, by) {
  const next = rows()[rows().indexOf(row) + by];
  const page = document.getElementById("proposals")?.dataset[by > 0 ? "next" : "previous"];
  if (next || !page) return next?.focus();
  const url = new URL(location.href);
  url.searchParams.set("page", page);
  await sendInTurn();
  history.replaceState(null, "", url);
  await refresh();
  rows().at(by > 0 ? 0 : -1)?.focus();
}

function press(key) {
  const focused = document.activeElement.closest("[data-proposal]");
  if (key === "j" || key === "k") return focused ? move(focused, key === "j" ? 1 : -1) : rows()[0]?.focus();
  const row = focused ?? rows().find((each) => !choiceOf(each));
  if (!row) return;
  mark(row, key === "a" ? "approve" : "skip");
  row.focus();
  return move(row, 1);
}

function onKey(event) {
  const command = event.metaKey || event.ctrlKey;
  if (event.repeat && /^(a|s|Enter)$/.test(event.key)) return;
  if (command && event.key === "Enter") {
    document.getElementById("apply")?.click();
  } else if (/^[jkas]$/.test(event.key) && !command && !event.altKey && !event.target.closest("input, select, dialog, #menu")) {
    keys = keys.then(() => press(event.key));
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("keydown", onKey, { capture: true });
