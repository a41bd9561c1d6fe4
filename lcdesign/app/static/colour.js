// The Colour page. The blend's text is the one truth: the point and the sliders write it, and follow it.

import { $, $$, announce, fill, latest, on, onDrag } from "./dom.js";
import { clearError, fieldOf, remember, restore, showError, valuesOf } from "./forms.js";
import { contexts, forget, markOutdated, start } from "./jobs.js";
import { ask } from "./server.js";
import { showTab } from "./tabs.js";
import { work } from "./work.js";

const form = $("#blend"), blend = fieldOf(form, "blend"), model = fieldOf(form, "model");
const ON_THE_MAP = 3; // any further components are held where they are
const sum = values => values.reduce((a, b) => a + b, 0);
const tidy = value => Number(value.toFixed(6));
const geometry = () => JSON.parse($(".map")?.dataset.geometry ?? "null");
let system, shares = [], mapped;

function showBlend() {
  for (const slider of $$("[type=range]", form)) {
    const share = shares[slider.dataset.part], output = slider.nextElementSibling;
    if (share !== undefined) slider.value = share;
    output.textContent = `${share ?? slider.value}${output.dataset.unit}`;
  }
  const map = geometry();
  if (!map || !shares.length) return;
  const side = map.corners[0][0] - map.corners[1][0];
  const weights = map.corners.map((corner, i) => 1 + (shares[i] - corner[i]) / side);
  const [x, y] = [0, 1].map(way => sum(weights.map((weight, i) => weight * map.places[i][way])));
  Object.assign($("#point").style, { left: `${100 * x}%`, top: `${100 * y}%` });
  $("#point").hidden = Math.min(...weights) < -0.01;
}

const drawMap = latest(async () => {
  const { blend: _, grams, ...settings } = valuesOf(form), wanted = JSON.stringify([settings, shares.slice(ON_THE_MAP)]);
  if (wanted === mapped) return;
  mapped = wanted;
  await start($("#map"));
});

let mapTimer;
const read = latest(async () => {
  const asked = blend.value;
  try {
    const answer = await ask("POST", "answers/blend", valuesOf(form));
    clearError(form);
    fill($("#reading"), answer.html);
    fill($("#blend-command"), answer.command);
    if (asked === blend.value) shares = answer.shares;
    showBlend();
    announce($("#reading"), "answered");
  } catch (error) {
    showError(form, error);
    for (const id of ["#reading", "#blend-command"]) $(id).classList.add("stale");
  }
  markOutdated();
  clearTimeout(mapTimer);
  mapTimer = setTimeout(drawMap, mapped ? 200 : 0);
});

// Rounded to the sliders' steps. The largest that was not just set takes up the rest.
function setShares(wanted, kept = -1) {
  shares = wanted.map((share, i) => (i < ON_THE_MAP ? tidy(Math.round(share / system.step) * system.step) : share));
  const free = shares.slice(0, ON_THE_MAP).map((share, i) => (i === kept ? -1 : share)), largest = free.indexOf(Math.max(...free));
  shares[largest] = Math.max(0, tidy(shares[largest] + 100 - sum(shares)));
  blend.value = shares.join(":");
  showBlend();
  remember(form);
  read();
}

function slide(part, value) {
  const others = shares.map((_, i) => i).filter(i => i !== part && i < ON_THE_MAP);
  const spare = others.map(i => Math.max(shares[i] - system.lowest[i], 1e-9)), wanted = [...shares];
  const leftForMap = part < ON_THE_MAP ? 0 : 2 * system.step;
  wanted[part] = Math.min(value, tidy(shares[part] + sum(spare) - leftForMap));
  others.forEach((i, place) => (wanted[i] -= ((wanted[part] - shares[part]) * spare[place]) / sum(spare)));
  setShares(wanted, part);
}

function pointAt(x, y) {
  const { places, corners } = geometry(), [first, left, right] = places;
  let weights;
  if (right) {
    const top = (y - left[1]) / (first[1] - left[1]), along = (x - left[0] - top * (first[0] - left[0])) / (right[0] - left[0]);
    weights = [top, 1 - top - along, along];
  } else {
    weights = [x - left[0], first[0] - x].map(gap => gap / (first[0] - left[0]));
  }
  weights = weights.map(weight => Math.max(weight, 0));
  const free = corners.map((_, i) => sum(weights.map((weight, corner) => weight * corners[corner][i])) / sum(weights));
  setShares([...free, ...shares.slice(free.length)]);
}

function offer(field, isOffered) {
  field.disabled = field.closest(".field").hidden = !isOffered;
}

async function useModel(id, saved) {
  try {
    system = await ask("POST", "answers/controls", { model: id });
  } catch (error) {
    return showError(form, error);
  }
  model.value = id;
  fill($("#controls"), system.html);
  for (const id of ["#reading", "#blend-command"]) fill($(id), "");
  blend.value = system.blend;
  offer(fieldOf(form, "grams"), system.has_masses);
  offer(fieldOf($("#recipes"), "red_start"), system.has_play);
  if (saved) restore(form, saved);
  else ["#recipes", "#play", "#map"].forEach(one => forget($(one)));
  $("#system").textContent = `${system.name ? `Your model ${system.name}` : "Cholesteryl esters at room temperature"}: ${system.components.join(" : ")}`;
  $("[data-model='']").hidden = !id;
  $("#recipes-tab").hidden = !system.is_colour;
  $("#play-tab").hidden = $("[data-ask=play]").hidden = !system.has_play;
  if ($(`#${work.tabs.colour}-tab`).hidden) showTab(system.is_colour ? "recipes" : "table");
  shares = system.blend.split(":").map(Number);
  mapped = null;
  remember(form);
  showBlend();
  read();
}

let typingTimer;
form.oninput = ({ target }) => {
  clearTimeout(typingTimer);
  if (target.dataset.part) slide(Number(target.dataset.part), Number(target.value));
  else if (target.type === "text") typingTimer = setTimeout(read, 250);
  else showBlend(), read();
};
form.onsubmit = read;
onDrag(".map", (_, x, y) => pointAt(x, y));
on("keydown", "#point", (_, event) => {
  const isLine = shares.length === 2, { places } = geometry(), rightwards = isLine ? Number(places[1][0] > places[0][0]) : 2;
  const part = { ArrowUp: 0, ArrowDown: 0, ArrowRight: rightwards, ArrowLeft: isLine ? 1 - rightwards : 1 }[event.key];
  if (part === undefined) return;
  event.preventDefault();
  slide(part, Math.max(system.lowest[part], shares[part] + (event.key === "ArrowDown" ? -2 : 2) * system.step));
});
on("answered", "#map-result", showBlend);
on("click", "[data-model]", ({ dataset }) => (useModel(dataset.model), scrollTo(0, 0)));
on("click", "[data-blend]", ({ dataset }) => {
  blend.value = dataset.blend;
  remember(form);
  read();
  scrollTo(0, 0);
});
on("change", "#picked", ({ value, form: recipes }) => {
  restore(recipes, { target: value, red_start: "" });
  remember(recipes);
  recipes.requestSubmit();
});
// Masses for another batch or angle must not stay on show.
on("change", "#blend [name]:not([name=blend])", () => work.jobs.recipes && $("#recipes").requestSubmit());
on("shown", "#colour-page", () => system ?? useModel(model.value, work.values.blend));
// A new fit of the file on the map takes the old one's place, as they would share a name.
on("answered", "#colour-page .result", result => {
  const { model: id, name } = $("[data-model][data-name]", result)?.dataset ?? {};
  if (name && name === system?.name && id !== model.value && result.offsetParent) useModel(id);
});
contexts.map = () => valuesOf(form);
contexts.recipes = () => ({ ...valuesOf(form), blend: "" });
contexts.play = () => ({ ...valuesOf(form), grams: "" });
