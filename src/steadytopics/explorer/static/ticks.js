// A list's ticks last through its pages, in this tab, until they have been acted on.

import { all, make } from "./page.js";

export function keepTicks(form) {
  const list = `ticks ${form.dataset.list}`;
  const boxes = all("[form=ticked]");
  const stored = () => new Set(JSON.parse(sessionStorage.getItem(list)));

  function show(ticked) {
    sessionStorage.setItem(list, JSON.stringify([...ticked]));
    for (const box of boxes) box.checked = ticked.has(box.value);
    const elsewhere = [...ticked].filter((id) => !boxes.some((box) => box.value === id));
    const fields = elsewhere.map((value) => make("input", { type: "hidden", name: "document", value }));
    form.querySelector("[data-elsewhere]").replaceChildren(...fields);
    const aside = elsewhere.length ? `, ${elsewhere.length} on other pages` : "";
    form.querySelector("output").textContent = `${ticked.size} ticked${aside}`;
  }

  for (const box of boxes) {
    box.addEventListener("change", () => {
      const ticked = stored();
      box.checked ? ticked.add(box.value) : ticked.delete(box.value);
      show(ticked);
    });
  }
  form.addEventListener("reset", () => show(new Set()));
  form.addEventListener("submit", ({ submitter }) => submitter.hidden || sessionStorage.setItem("sent", list));
  addEventListener("pageshow", () => show(stored()));
}

export function forgetSentTicks() {
  sessionStorage.removeItem(sessionStorage.getItem("sent"));
  sessionStorage.removeItem("sent");
}
