// Conveniences only. Every page can be read, and every change made, without this file.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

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

// A control that changes one part of the page fetches the page again, and takes that part.
function refreshOnInput(form) {
  let latest;
  form.addEventListener("input", async () => {
    const address = (latest = new URL(location));
    for (const [name, value] of new FormData(form)) address.searchParams.set(name, value);
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    if (address !== latest) return;
    const part = page.getElementById(form.dataset.refreshes);
    if (!part) return location.assign(address);
    document.getElementById(part.id).replaceWith(part);
    history.replaceState(null, "", address);
  });
}

async function followJob(panel) {
  const [stage, bar] = [panel.querySelector("[data-stage]"), panel.querySelector("progress")];
  for (;;) {
    const job = await (await fetch("/job/progress")).json();
    if (!job.running) break;
    if (stage.textContent !== job.stage) stage.textContent = job.stage;
    job.part === null ? bar.removeAttribute("value") : (bar.value = job.part);
    await new Promise((resume) => setTimeout(resume, 300));
  }
  if (panel.dataset.job === "follow") return location.replace("/job");
  stage.replaceChildren(Object.assign(document.createElement("a"), { href: "/job", textContent: "see the result" }));
  bar.remove();
}

// The server would refuse too, but a browser shows a refused upload as a broken connection.
function checkSize({ target }) {
  const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(bytes > target.dataset.mostBytes ? target.dataset.tooLarge : "");
}

const on = (selector, event, act) => all(selector).forEach((element) => element.addEventListener(event, act));
on("main", "pointerover", lightUp);
on("main", "focusin", lightUp);
on("#filter", "input", filterTopics);
on("#order", "change", orderTopics);
on("[data-most-bytes]", "change", checkSize);
on("[data-back]", "click", () => history.back());
all(".map").forEach(walkByArrows);
all("[data-refreshes]").forEach(refreshOnInput);
all("[data-job]").forEach(followJob);
// A map too wide for the screen starts at its middle.
for (const { parentElement: box } of all(".map")) box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
