// The inbox by keyboard, choosing several cards, and following colleagues' changes.

import { watch } from "./live.js";

const list = document.getElementById("inbox");
const several = document.getElementById("several");
const boxes = () => [...list.querySelectorAll("[name=card]")];
const lineOf = (entry) => entry?.querySelector("summary");

function showChoice() {
  if (!several) return;
  const chosen = boxes().filter((box) => box.checked).length;
  for (const button of several.querySelectorAll("button")) button.disabled = !chosen;
  several.elements["choose-all"].checked = chosen > 0 && chosen === boxes().length;
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "choose-all") for (const box of boxes()) box.checked = target.checked;
  showChoice();
});
showChoice();

function step(entry, by) {
  const entries = [...list.querySelectorAll(".entry")];
  lineOf(entries[entry ? entries.indexOf(entry) + by : 0])?.focus();
}

// No single key decides: it opens the card and goes to the control, and Enter does the rest.
function goTo(entry, selector) {
  const control = entry?.querySelector(selector);
  if (!control) return;
  for (let fold = control.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  control.focus();
}

const KEYS = {
  j: (entry) => step(entry, 1),
  k: (entry) => step(entry, -1),
  x: (entry) => entry?.querySelector("[name=card]")?.click(),
  a: (entry) => goTo(entry, ".actions .primary"),
  r: (entry) => goTo(entry, "[name=reason]"),
  e: (entry) => entry?.querySelector("[data-edit]")?.click(),
  "/": () => document.querySelector("[name=text]").focus(),
};

document.addEventListener("keydown", (event) => {
  const entry = event.target.closest(".entry");
  if (event.key === "Escape") return entry ? lineOf(entry).focus() : event.target.blur();
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](entry);
});

// A revised card comes back closed and unchosen, so that nobody approves it unseen.
function renew(old, fresh) {
  if (old.dataset.revision !== fresh.dataset.revision) {
    fresh.querySelector("details").open = false;
    const mark = Object.assign(document.createElement("span"), { className: "badge open", textContent: fresh.dataset.changed });
    fresh.querySelector(".marks").prepend(mark);
  } else if (fresh.matches(".entry")) {
    fresh.querySelector("details").open = old.querySelector("details").open;
    const box = fresh.querySelector("[name=card]");
    if (box) box.checked = old.querySelector("[name=card]")?.checked;
  }
  old.replaceWith(fresh);
}

// Cards that have not changed are left alone, with what has been chosen or typed in them.
watch(list, (fresh) => {
  const focused = document.activeElement.closest(".entry");
  const before = [...list.children];
  const place = before.indexOf(focused);
  const wanted = [...fresh.children];
  for (const old of before) if (!wanted.some(({ id }) => id === old.id)) old.remove();
  wanted.forEach((item, index) => {
    const old = document.getElementById(item.id);
    if (!old) list.insertBefore(item, list.children[index] ?? null);
    else if (old.dataset.version !== item.dataset.version) renew(old, item);
  });
  if (focused && !focused.isConnected) lineOf(document.getElementById(focused.id) ?? list.children[place])?.focus();
  if (before.some((old, index) => list.children[index] !== old)) {
    // A click that was aimed before the list moved must not land on another card's button.
    list.style.pointerEvents = "none";
    setTimeout(() => (list.style.pointerEvents = ""), 600);
  }
  showChoice();
});
