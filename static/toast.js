// The one line in which the dashboard answers.

export const toast = document.getElementById("toast");
export const element = (name, properties) => Object.assign(document.createElement(name), properties);
let timer;

// `undo` is a function. A message of the kind "busy" stays until the next.
export function tell(message, { undo, kind = "" } = {}) {
  clearTimeout(timer);
  toast.replaceChildren();
  toast.className = kind;
  if (!message) return;
  toast.append(element("span", { textContent: message, dir: "auto" }));
  if (undo) toast.append(element("button", { textContent: "Undo", onclick: undo }));
  if (kind !== "busy") timer = setTimeout(fade, kind || undo ? 10000 : 4000);
}

function fade() {
  if (toast.matches(":hover, :focus-within")) timer = setTimeout(fade, 1000);
  else tell();
}
