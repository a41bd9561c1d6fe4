// Forms keep what was typed, and show a refusal beside the field that it names.

import { $, $$, make, on } from "./dom.js";
import { save, work } from "./work.js";

export const valuesOf = form => Object.fromEntries(new FormData(form));
export const fieldOf = (form, name) => $$("[name]", form).find(one => one.name === name);

export function remember(form) {
  const entries = $$("input[name], select[name]", form).map(one => [one.name, one.type === "checkbox" ? one.checked : one.value]);
  work.values[form.id] = Object.fromEntries(entries);
  save();
}

export function restore(form, values = work.values[form.id]) {
  for (const [name, value] of Object.entries(values ?? {})) {
    const field = fieldOf(form, name);
    if (!field) continue;
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    if (value && field.closest("details")) field.closest("details").open = true;
  }
}

export function clearError(form) {
  for (const error of $$(".error", form)) error.remove();
  for (const field of $$("[aria-invalid]", form)) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

let errors = 0;
export function showError(form, { message, problems = [], fields = [] }, name = form.dataset.main) {
  clearError(form);
  const field = [...fields, name].map(one => fieldOf(form, one)).find(one => one && !one.matches(":disabled"));
  const list = make("ul", {}, ...problems.map(line => make("li", { textContent: line })));
  const error = make("div", { className: "error", role: "alert", id: `error-${++errors}` }, message, list);
  (field?.closest(".field") ?? form).append(error);
  if (!field) return;
  field.ariaInvalid = "true";
  field.setAttribute("aria-describedby", error.id);
  if (field.closest("details")) field.closest("details").open = true;
}

// A bar with a Cancel button, at the end of `parent`.
export function progress(parent, cancel) {
  const bar = make("progress"), words = make("span");
  const button = make("button", { type: "button", textContent: "Cancel", onclick: cancel });
  const box = parent.appendChild(make("div", { className: "progress" }, bar, words, button));
  return {
    show(text, done, total) {
      words.textContent = text;
      if (total) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value");
    },
    remove: () => box.remove(),
  };
}

for (const form of $$("form[id]")) restore(form);
for (const type of ["input", "change"]) on(type, "form[id]", remember);
document.addEventListener("submit", event => event.preventDefault());
