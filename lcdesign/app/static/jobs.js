// A form with `data-job` starts that job, shows its progress, and puts its answer in the element `<id>-result`.

import { $, $$, announce, fill, make, on, toast } from "./dom.js";
import { clearError, progress, showError, valuesOf } from "./forms.js";
import { Refusal, ask } from "./server.js";
import { save, work } from "./work.js";

// By the kind of job: further values that go with a form's own.
export const contexts = {};
const following = new Map(), startedHere = new Set(), emptyTexts = new Map();
const resultOf = form => $(`#${form.id}-result`);
const hasResult = form => Boolean(form.id);
const errorsOf = form => (form.dataset.errors ? $(`#${form.dataset.errors}`) : form);

function inWords({ done, total, unit, seconds }) {
  const count = done ? `${done.toLocaleString("en")}${total ? ` of ${total.toLocaleString("en")}` : ""} ${unit}` : "Working";
  return seconds ? `${count} · ${seconds} s` : count;
}

async function follow(form, started) {
  const turn = {}, result = hasResult(form) && resultOf(form);
  let status;
  stop(form);
  following.set(form, turn);
  const cancel = async () => ask("DELETE", `jobs/${(await started).id}`).catch(() => {});
  const bar = progress(form, cancel);
  turn.stop = () => {
    bar.remove();
    if (startedHere.has(status?.id)) cancel(); // another tab may be waiting for one that was not
  };
  clearError(errorsOf(form));
  bar.show("Working");
  if (result) result.classList.add("stale");
  try {
    for (status = await started; status.state === "running"; status = await ask("GET", `jobs/${status.id}`)) {
      if (following.get(form) !== turn) return turn.stop();
      bar.show(inWords(status), status.done, status.total);
    }
    if (following.get(form) !== turn) return;
    if (status.state === "failed") throw new Refusal(status);
    if (status.state === "cancelled") {
      toast("Cancelled");
      if (result) forget(form);
    } else if (result) {
      fill(result, status.html);
      announce(result, "answered");
    } else {
      make("div", { innerHTML: status.html }).querySelector("a").click();
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (following.get(form) !== turn) return;
    showError(errorsOf(form), error);
    if (result) empty(form);
  } finally {
    bar.remove();
    if (following.get(form) === turn) following.delete(form);
    markOutdated();
  }
}

function stop(form) {
  following.get(form)?.stop();
  following.delete(form);
}

// An old answer under a new question would be taken for its answer.
function empty(form) {
  fill(resultOf(form), emptyTexts.get(form));
  resultOf(form).classList.remove("outdated", "earlier");
  announce(resultOf(form), "answered");
}

export function forget(form) {
  stop(form);
  clearError(form);
  delete work.jobs[form.id];
  save();
  empty(form);
}

const questionOf = form => ({ ...contexts[form.dataset.job]?.(form), ...valuesOf(form) });

// A series stays of use when one of its members is opened, and shows which molecule it is for.
export function markOutdated() {
  const settings = ({ structure, ...others }) => JSON.stringify(Object.entries(others).filter(([, value]) => value));
  for (const form of $$("form[id][data-job]:not([data-quiet])")) {
    const sent = work.jobs[form.id]?.sent, isShown = sent && $(".command", resultOf(form)) && !following.has(form);
    resultOf(form).classList.toggle("outdated", Boolean(isShown) && settings(sent) !== settings(questionOf(form)));
    resultOf(form).classList.toggle("earlier", Boolean(isShown) && sent.structure !== questionOf(form).structure);
  }
}

export function start(form, sent = questionOf(form)) {
  const started = ask("POST", `jobs/${form.dataset.job}`, sent).then(status => {
    startedHere.add(status.id);
    if (hasResult(form) && !("shared" in form.dataset)) work.jobs[form.id] = { id: status.id, sent };
    save();
    return status;
  });
  return follow(form, started);
}

export function askAgain(selector) {
  for (const form of $$(selector)) if (work.jobs[form.id]) start(form, work.jobs[form.id].sent);
}

export function resume() {
  for (const form of $$("form[id][data-job]")) {
    emptyTexts.set(form, resultOf(form).innerHTML);
    if (work.jobs[form.id]) follow(form, Promise.resolve({ id: work.jobs[form.id].id, state: "running" }));
  }
}

on("submit", "form[data-job]", (form, { submitter }) => {
  const chosen = submitter?.name ? { [submitter.name]: submitter.value } : {};
  start(form, { ...questionOf(form), ...chosen });
});
for (const type of ["input", "change"]) on(type, "form", markOutdated);
