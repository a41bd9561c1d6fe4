// The Textures page: the frame follows the pointer along the curve.

import { $, $$, latest, on, onDrag } from "./dom.js";
import { fieldOf } from "./forms.js";
import { save, work } from "./work.js";

const source = fieldOf($("#transitions"), "source");

function showSource() {
  for (const group of $$("[data-source]")) group.hidden = group.disabled = !group.dataset.source.includes(source.value);
}

function setUp(runs) {
  const { id } = runs.dataset, state = (work.views[id] ??= { run: 0, frames: {} });
  $$(".run", runs).forEach((run, number) => {
    const { celsius, places, names } = JSON.parse(run.dataset.frames), slider = $("[type=range]", run), picture = $("img", run);
    // The caption waits for its picture, so that the two always agree.
    const showFrame = latest(async () => {
      const frame = slider.value;
      picture.src = `jobs/${id}/runs/${number}/${frame}`;
      await picture.decode().catch(() => {});
      $("figcaption .value", run).textContent = `${celsius[frame]} °C`;
      $("figcaption small", run).textContent = names[frame];
    });
    run.goTo = frame => {
      slider.value = state.frames[number] = frame;
      slider.ariaValueText = `${celsius[frame]} °C`;
      $(".cursor", run).style.left = `${places[frame]}%`;
      save();
      showFrame();
    };
    run.nearest = x => places.reduce((best, place, frame) => (Math.abs(place - x) < Math.abs(places[best] - x) ? frame : best), 0);
    slider.oninput = () => run.goTo(Number(slider.value));
  });
  const which = $(".which", runs);
  which.value = state.run;
  which.onchange = () => {
    state.run = Number(which.value);
    $$(".run", runs).forEach((run, number) => {
      run.hidden = number !== state.run;
      if (!run.hidden) run.goTo(state.frames[number] ?? Number(run.dataset.first));
    });
  };
  which.onchange();
}

source.addEventListener("change", showSource);
on("answered", "#transitions-result", result => $$(".runs", result).forEach(setUp));
on("click", "[data-frame]", button => button.closest(".run").goTo(Number(button.dataset.frame)));
onDrag(".curves", (curves, x) => {
  const run = curves.closest(".run");
  run.goTo(run.nearest(100 * x));
});
showSource();
