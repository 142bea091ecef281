// Following a job, and saying so if the server goes quiet.

import { make } from "./page.js";

const PATIENCE = 20_000;
const SILENT =
  "The explorer is not answering. If it has stopped, start it again and open the address that it prints. " +
  "A change that had not finished was not made.";

async function ask(address) {
  try {
    const answer = await fetch(`${address}/progress`, { signal: AbortSignal.timeout(PATIENCE) });
    return answer.ok ? await answer.json() : null;
  } catch {
    return null;
  }
}

export async function followJob(panel) {
  const [stage, bar, address] = [panel.querySelector("[data-stage]"), panel.querySelector("progress"), panel.dataset.job];
  for (;;) {
    const job = await ask(address);
    if (job && !job.running) break;
    const words = job?.stage ?? SILENT;
    if (stage.textContent !== words) stage.textContent = words;
    bar.hidden = !job;
    job?.part == null ? bar.removeAttribute("value") : (bar.value = job.part);
    await new Promise((resume) => setTimeout(resume, job ? 300 : 2000));
  }
  if ("follows" in panel.dataset) return location.replace(address);
  stage.replaceChildren(make("a", { href: address, textContent: "see the result" }));
  bar.remove();
}
