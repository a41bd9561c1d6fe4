// What all tabs have in common: the pins, and the user's measurements.

import { $, announce, fill, on, toast } from "./dom.js";
import { askAgain, forget } from "./jobs.js";
import { ask } from "./server.js";
import { showPage, showTab } from "./tabs.js";
import { hold } from "./uploads.js";
import { save, work } from "./work.js";

let shownPins, shownOwn, shownOnce, turn = Promise.resolve();

function show({ pins, pin_count: count, measured }) {
  if (pins !== shownPins) fill($("#pins"), (shownPins = pins));
  $("#pins-tab").textContent = count ? `Pinned (${count})` : "Pinned";
  $("#own").textContent = measured ? `Using ${measured.name}: ${measured.count.toLocaleString("en")} compound${measured.count > 1 ? "s" : ""}` : "Add your measurements";
  $("#own").classList.toggle("active", Boolean(measured));
  $("#forget").hidden = !measured;
  if (measured && (measured.id !== shownOwn || $("#measure-result .empty"))) fill($("#measure-result"), measured.html);
  if (!measured && shownOwn) forget($("#measure"));
  if (measured?.id !== shownOwn || !shownOnce) hold($("#measure .drop"), measured?.upload ?? "", measured?.name ?? "");
  [shownOwn, shownOnce] = [measured?.id, true];
  if (work.measured !== measured?.id) {
    work.measured = measured?.id;
    save();
    askAgain("form[data-informed]");
    announce(document, "taught");
  }
}

// One at a time, so that an older answer never follows a newer one.
export function share(change = {}) {
  const asked = turn.then(() => ask("POST", "shared", change)).then(show);
  turn = asked.catch(() => {});
  return asked;
}

const tell = error => toast(error.message);
export const pin = (structure, name) => share({ structure, name }).then(() => toast("Pinned"), tell);

on("click", "[data-pin]", ({ dataset }) => pin(dataset.pin, dataset.name));
on("click", "[data-unpin]", ({ dataset }) => share({ unpin: dataset.unpin }).then(() => $("#pins-tab").focus({ preventScroll: true }), tell));
on("change", "[data-rename]", input => share({ structure: input.dataset.rename, name: input.value }).catch(tell));
on("click", "#forget, #measure [data-clear]", () => share({ forget: "yes" }).catch(tell));
on("answered", "#measure-result", () => share().catch(tell));
on("click", "#own", () => {
  showPage("list");
  showTab("measure");
});
addEventListener("focus", () => share().catch(() => {}));
