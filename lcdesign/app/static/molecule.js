// The Molecule page. The drawing and the box follow each other, and the answer follows both.

import { $, announce, fill, latest, on, toast } from "./dom.js";
import { clearError, remember, showError } from "./forms.js";
import { contexts, markOutdated } from "./jobs.js";
import { ask } from "./server.js";
import { pin } from "./shared.js";
import { draw, showSketcher } from "./sketcher.js";
import { showPage } from "./tabs.js";
import { save, work } from "./work.js";

const form = $("#structure"), box = $("#typed");
const blank = { "#answer": $("#answer").innerHTML, "#near": $("#near").innerHTML };
const MOST_DROPPED = 500_000; // bytes
let turns = 0, known = {}, drawn, timer;

// A mol block is asked about as it is, since the box cannot hold one.
const question = () => work.drawing ?? box.value;

const answerLatest = latest(async () => {
  const turn = turns, structure = question(), isDrawn = work.drawing && !work.isPasted;
  if (!structure.trim()) {
    clearError(form);
    return Object.entries(blank).forEach(([id, html]) => fill($(id), html));
  }
  try {
    const answer = await ask("POST", "answers/molecule", { structure, colour_by: work.colourBy, is_drawn: isDrawn ? "yes" : "" });
    if (turn !== turns) return;
    known = { text: structure, smiles: answer.smiles };
    markOutdated();
    clearError(form);
    fill($("#answer"), answer.html);
    fill($("#near"), answer.details);
    if (work.drawing) box.value = answer.smiles;
    if (answer.molfile && answer.molfile !== drawn) draw((drawn = answer.molfile));
    remember(form);
    announce($("#answer"), "answered");
  } catch (error) {
    if (turn !== turns) return;
    const wasOwnName = structure === known.text && structure !== known.smiles && !work.drawing && $("#lost").hidden;
    if (wasOwnName) return open(known.smiles); // its measurements were taken away
    if (isDrawn) box.value = "";
    showError(form, error);
    for (const id in blank) $(id).classList.add("stale");
  }
});

function update() {
  turns++;
  answerLatest();
}

function open(text) {
  const isBlock = text.includes("M  END");
  Object.assign(work, { drawing: isBlock ? text : null, isPasted: isBlock });
  box.value = isBlock ? "" : text;
  drawn = null;
  if (!text) draw(null);
  remember(form);
  update();
}

// Moving atoms about changes the drawing that is kept, and not the answer.
function edited(molfile, isNewMolecule) {
  const needsAnswer = isNewMolecule || !work.drawing;
  Object.assign(work, { drawing: molfile, isPasted: false });
  if (!molfile) box.value = "";
  drawn = null;
  if (needsAnswer) update();
  remember(form);
}

box.oninput = () => {
  turns++;
  work.drawing = null;
  clearTimeout(timer);
  if (!box.value.trim()) open("");
  else timer = setTimeout(update, 150); // half a SMILES is no error yet
};
box.onpaste = event => {
  const text = event.clipboardData.getData("text");
  if (text.includes("M  END")) event.preventDefault(), open(text);
};
form.onsubmit = update;
$("#clear").onclick = () => (open(""), box.focus());
$("#pin").onclick = () => (question().trim() ? pin(question()) : toast("Draw or type a molecule first"));
on("click", "[data-open]", ({ dataset }) => {
  showPage("molecule");
  open(dataset.open);
  scrollTo(0, 0);
  box.focus({ preventScroll: true });
});
on("change", "[name=colour_by]", ({ value }) => {
  work.colourBy = value;
  save();
  update();
});
on("shown", "#molecule-page", () => showSketcher(edited));
document.addEventListener("taught", update);
document.addEventListener("strayfile", async ({ detail: file }) => {
  const text = !$("#molecule-page").hidden && file.size < MOST_DROPPED ? await file.text() : "";
  if (text.split("M  END").length === 2) open(text);
  else toast("Drop a file of molecules on the List page, or one mol file on the Molecule page");
});
contexts.series = contexts.changes = () => ({ structure: question() === known.text ? known.smiles : question() });
if (work.drawing && !work.isPasted) draw(work.drawing);
update();
