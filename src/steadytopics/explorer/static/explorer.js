// Conveniences only. Every page can be read, and every change made, without scripts.

import { takeFiles } from "./files.js";
import { all, on } from "./page.js";
import { followJob } from "./progress.js";
import { forgetSentTicks, keepTicks } from "./ticks.js";

// Pointing at a topic lights it up everywhere on the page: map, card, mixture and words.
function lightUp({ target }) {
  const topic = target.closest?.("[data-topic]")?.dataset.topic;
  for (const element of all(".lit")) element.classList.remove("lit");
  for (const element of all(`[data-topic="${topic}"]`)) element.classList.add("lit");
}

function filterTopics({ target }) {
  const terms = target.value.toLowerCase().split(/\s+/);
  for (const card of all(".card[data-words]")) {
    const words = card.dataset.words.toLowerCase();
    card.hidden = !terms.every((term) => words.includes(term));
    document.querySelector(`.map [data-topic="${card.dataset.topic}"]`).classList.toggle("faded", card.hidden);
  }
  const notice = document.getElementById("no-match");
  notice.hidden = all(".card").some((card) => !card.hidden);
  notice.querySelector("bdi").textContent = target.value;
  notice.querySelector("a").search = new URLSearchParams({ q: target.value });
}

function orderTopics({ target }) {
  const key = (card) => (target.value === "size" ? -card.dataset.size : +card.dataset.topic);
  document.querySelector(".cards").append(...all(".card").sort((a, b) => key(a) - key(b)));
}

// A map is one stop for Tab, and the arrow keys move within it.
function walkByArrows(map) {
  const cells = all("a", map);
  const place = (cell) => cell.transform.baseVal[0].matrix;
  cells.forEach((cell, index) => cell.setAttribute("tabindex", index ? -1 : 0));
  map.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = place(event.target);
    const steps = cells.map((cell) => {
      const [x, y] = [place(cell).e - from.e, place(cell).f - from.f];
      const ahead = x * way[0] + y * way[1];
      const aside = x * way[1] + y * way[0];
      // Of two cells equally near, down takes the right one and up the left, so each undoes the other.
      return { cell, ahead, cost: ahead + 2 * Math.abs(aside) - aside / 100 };
    });
    const [next] = steps.filter((step) => step.ahead > 1).sort((a, b) => a.cost - b.cost);
    if (!next) return;
    event.target.setAttribute("tabindex", -1);
    next.cell.setAttribute("tabindex", 0);
    next.cell.focus();
  });
}

// Bars over time are one stop for Tab too, at their peak.
function stepByArrows(event) {
  const bars = all("a", event.currentTarget);
  const next = bars[bars.indexOf(event.target) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  next.focus();
}

function withFields(address, form) {
  const result = new URL(address);
  const values = new FormData(form);
  for (const { name } of all("[name]:not([type=hidden])", form)) {
    values.has(name) ? result.searchParams.set(name, values.get(name)) : result.searchParams.delete(name);
  }
  return result;
}

// A control that changes one part of the page fetches the page again, and takes that part.
function refreshOnInput(form) {
  let latest;
  form.addEventListener(form.dataset.on ?? "input", async () => {
    const address = (latest = withFields(location, form));
    history.replaceState(null, "", address);
    for (const link of all(".pager a")) link.href = withFields(link.href, form);
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    if (address !== latest) return;
    const [part, focused] = [page.getElementById(form.dataset.refreshes), document.activeElement];
    if (!part) return location.reload();
    document.getElementById(part.id).replaceWith(part);
    if (!focused.isConnected) document.getElementById(focused.id)?.focus();
  });
}

// The second click of a double click may land on another button: in a dialog, or on the next page.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
}

// Back brings a page as it was, whatever has happened to the model since.
async function reloadIfOutOfDate({ persisted }) {
  const seen = document.querySelector("[name=seen]");
  if (!seen || !(persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward")) return;
  const answer = await fetch("/stamp").catch(() => null);
  if (answer?.ok && (await answer.json()) !== seen.value) location.reload();
}

// From here on the cookie has the token, so it need not go into bookmarks and copied links.
function hideToken() {
  const address = new URL(location);
  if (!address.searchParams.has("token")) return;
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

hideToken();
addEventListener("click", ignoreSecondClick);
addEventListener("pageshow", reloadIfOutOfDate);
on("main", "pointerover", lightUp);
on("main", "focusin", lightUp);
on(".bars-in-time", "keydown", stepByArrows);
on("[data-back]", "click", () => history.back());
for (const [selector, act] of [["#filter", filterTopics], ["#order", orderTopics]]) {
  on(selector, "input", act);
  // Back fills the controls in again, just after this event and with none of their own.
  for (const target of all(selector)) addEventListener("pageshow", ({ persisted }) => persisted || setTimeout(act, 0, { target }));
}
if (!("command" in HTMLButtonElement.prototype)) {
  on("[commandfor]", "click", ({ target }) => document.getElementById(target.getAttribute("commandfor")).showModal());
}
if (document.querySelector("[data-done]")) forgetSentTicks();
all("#ticked").forEach(keepTicks);
all("[data-most-bytes]").forEach(takeFiles);
all(".map").forEach(walkByArrows);
all("[data-refreshes]").forEach(refreshOnInput);
all("[data-job]").forEach(followJob);
// A map too wide for the screen starts at its middle.
for (const { parentElement: box } of all(".map")) box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
