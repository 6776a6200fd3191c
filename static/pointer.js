// A click means the button that the person saw under the pointer, and means it once.

// About the time from deciding to click to clicking, in milliseconds.
const REACTION = 400;
const LONGEST_HOLD = 2000;
const pointer = { x: -1, y: -1, down: false, movedAt: -Infinity, shiftedAt: -Infinity };

const within = (moment, span) => performance.now() - moment < span;
const target = () => document.elementFromPoint(pointer.x, pointer.y)?.closest("#app button");
const meaning = (button) =>
  button ? [button.closest(".row")?.id, button.getAttribute("hx-post"), button.value, button.textContent].join() : "";

// Runs an update of the page, but not under a pointer that is closing in on a button.
export async function whileAiming(update) {
  const started = performance.now();
  while ((pointer.down || (within(pointer.movedAt, REACTION) && target())) && within(started, LONGEST_HOLD)) {
    await new Promise((resume) => setTimeout(resume, 30));
  }
  const [button, meant] = [target(), meaning(target())];
  const expected = button?.matches("[aria-busy], [data-mark], [data-after-marks]");
  update();
  if (meant && !expected && meaning(target()) !== meant) pointer.shiftedAt = performance.now();
}

addEventListener("pointermove", ({ clientX: x, clientY: y, buttons }) => {
  Object.assign(pointer, { x, y, down: buttons > 0, movedAt: performance.now(), shiftedAt: -Infinity });
});
addEventListener("pointerdown", () => (pointer.down = true), true);
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(name, () => Object.assign(pointer, { down: false, movedAt: -Infinity }));
}

addEventListener(
  "click",
  (event) => {
    if (!event.target.closest("button, label:has(button)")) return;
    // The second half of a double click would land on whatever has taken the first button's place.
    const surprised = event.detail === 1 && within(pointer.shiftedAt, REACTION);
    if (event.detail < 2 && !surprised) return;
    event.preventDefault();
    event.stopPropagation();
    if (surprised) document.dispatchEvent(new Event("naseem:shifted"));
  },
  true,
);
