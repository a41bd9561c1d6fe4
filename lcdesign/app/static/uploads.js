// Files and folders, dropped or chosen. The form then holds their upload's id, and never a path.

import { $, $$, announce, make, on } from "./dom.js";
import { clearError, fieldOf, progress, showError } from "./forms.js";
import { forget } from "./jobs.js";
import { ask } from "./server.js";

const AT_ONCE = 4;
const uploading = new Map();
const isStray = name => name.split("/").some(part => part.startsWith("."));

async function inside(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((done, failed) => entry.file(done, failed))]];
  const reader = entry.createReader(), found = [];
  for (let batch; (batch = await new Promise((done, failed) => reader.readEntries(done, failed))).length; ) {
    found.push(...(await Promise.all(batch.map(inside))));
  }
  return found.flat();
}

function show(drop) {
  const name = $$("input[type=hidden]", drop)[1].value;
  $("output", drop).textContent = name;
  $(".given", drop).hidden = !name;
}

export function hold(drop, id, name) {
  const [idField, nameField] = $$("input[type=hidden]", drop);
  [idField.value, nameField.value] = [id, name];
  show(drop);
  announce(idField, "change");
}

function described(files) {
  const tops = [...new Set(files.map(([name]) => name.split("/").find(Boolean)))];
  const names = tops.slice(0, 3).join(", ") + (tops.length > 3 ? ", …" : "");
  return files.length > 1 ? `${names} (${files.length.toLocaleString("en")} files)` : names;
}

const hasSettings = form =>
  $$("input[name]:not([type=checkbox]), select[name]", form).some(one => !one.name.startsWith("file") && one.value && one.name !== "source" && !one.matches(":disabled"));

// The last run's ramp or log would give a new one temperatures that look right.
function askToCheck(form) {
  const button = $(".primary", form);
  forget(form);
  $(`#${form.id}-result`).replaceChildren(
    make("p", { className: "caution" }, `The settings are still those of the last file. Check them, and click “${button.textContent}”.`),
  );
  button.focus();
}

async function upload(drop, found) {
  const form = drop.closest("form"), stopper = new AbortController();
  uploading.get(drop)?.abort();
  uploading.set(drop, stopper);
  const bar = progress(drop, () => stopper.abort());
  let id, sent = 0;
  clearError(form);
  try {
    const files = (await found).filter(([name]) => !isStray(name)), waiting = files.values();
    const size = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (!files.length) throw new Error("There is no file in that.");
    bar.show(`Copying ${described(files)}`);
    ({ id } = await ask("POST", `uploads?size=${size}&count=${files.length}`, {}));
    const send = async () => {
      for (const [name, file] of waiting) {
        await ask("PUT", `uploads/${id}?${new URLSearchParams({ name, modified: file.lastModified / 1000 })}`, file, stopper.signal);
        bar.show(`Copying ${described(files.slice(0, 1))}`, (sent += file.size), size);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, send));
    const isAnother = "starts" in drop.dataset && $("input", drop).value;
    hold(drop, id, described(files));
    if (isAnother && hasSettings(form)) askToCheck(form);
    else if (fieldOf(form, "file")?.value) form.requestSubmit();
  } catch (error) {
    if (!stopper.signal.aborted) showError(form, error, $("input", drop).name);
    stopper.abort();
    if (id) ask("DELETE", `uploads/${id}`).catch(() => {});
  } finally {
    bar.remove();
  }
}

// A file that misses its mark goes to the main one in sight, and is never opened in place of the app.
const dropAt = event => event.target.closest?.(".drop") ?? $$(".drop[data-starts]").find(one => one.offsetParent);
const carriesFiles = event => event.dataTransfer.types.includes("Files");
const light = drop => $$(".drop").forEach(one => one.classList.toggle("over", one === drop));

document.addEventListener("dragover", event => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  light(dropAt(event));
});
document.addEventListener("dragleave", () => light(null));
document.addEventListener("drop", event => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  light(null);
  const items = [...event.dataTransfer.items].filter(item => item.kind === "file");
  const found = items.map(item => (item.webkitGetAsEntry() ? inside(item.webkitGetAsEntry()) : [[item.getAsFile().name, item.getAsFile()]]));
  if (dropAt(event)) upload(dropAt(event), Promise.all(found).then(lists => lists.flat()));
  else document.dispatchEvent(new CustomEvent("strayfile", { detail: event.dataTransfer.files[0] }));
});
on("change", ".drop input[type=file]", input => {
  if (input.files.length) upload(input.closest(".drop"), [...input.files].map(file => [file.webkitRelativePath || file.name, file]));
  input.value = ""; // so that the same file, mended, can be chosen again
});
on("click", "[data-clear]", button => hold(button.closest(".drop"), "", ""));
$$(".drop").forEach(show);
