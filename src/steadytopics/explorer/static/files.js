// Files are sent as soon as they are chosen, or dropped anywhere on the page.

function send(input, hasFolder = false) {
  // The server would refuse too, but a browser shows a refused upload as a broken connection.
  const tooLarge = [...input.files].reduce((sum, file) => sum + file.size, 0) > input.dataset.mostBytes;
  const folderProblem = hasFolder ? "Make a .zip of the folder, or drop the files that are in it." : "";
  input.setCustomValidity(tooLarge ? input.dataset.tooLarge : folderProblem);
  input.form.querySelector("[data-sending]").hidden = !input.validity.valid;
  input.form.requestSubmit();
}

export function takeFiles(input) {
  const showTarget = (shown) => document.body.classList.toggle("dropping", shown);
  input.addEventListener("change", () => send(input));
  addEventListener("dragover", (event) => (event.preventDefault(), showTarget(true)));
  addEventListener("dragleave", () => showTarget(false));
  addEventListener("drop", (event) => {
    event.preventDefault();
    showTarget(false);
    input.files = event.dataTransfer.files;
    send(input, [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory));
  });
  // After Back, the same file can be chosen again.
  addEventListener("pagehide", () => {
    input.form.reset();
    input.form.querySelector("[data-sending]").hidden = true;
  });
}
