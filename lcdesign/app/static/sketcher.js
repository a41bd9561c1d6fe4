// OpenChemLib's editor, which takes and gives mol files.

import { $ } from "./dom.js";

const ROOM = 0.85, EDGE_PX = 30;
const element = $("#sketcher");
let editor, Molecule, loading, waiting, code;

// The editor fits a long molecule from edge to edge, which leaves no room to draw on.
function makeRoom() {
  const molecule = editor.getMolecule(), atoms = [...Array(molecule.getAllAtoms()).keys()];
  const places = [atoms.map(atom => molecule.getAtomX(atom)), atoms.map(atom => molecule.getAtomY(atom))];
  const [left, right, top, bottom] = places.flatMap(along => [Math.min(...along), Math.max(...along)]);
  if (Math.min(left, top) > EDGE_PX * devicePixelRatio) return;
  molecule.scaleCoords(ROOM);
  molecule.translateCoords(((1 - ROOM) * (left + right)) / 2, ((1 - ROOM) * (top + bottom)) / 2);
  element.classList.toggle("nudged"); // only a change of size repaints it without fitting it again
}

// Out of sight, it would be fitted to a canvas of no size.
export function draw(molfile) {
  waiting = molfile;
  if (!editor || !element.offsetParent) return;
  waiting = undefined;
  // It would go on highlighting the last atom under the pointer, and fail if the new molecule has fewer.
  $("canvas[tabindex]", element.firstChild.shadowRoot).dispatchEvent(new PointerEvent("pointermove", { clientX: -999, clientY: -999 }));
  editor.setMolecule(molfile ? Molecule.fromMolfile(molfile) : new Molecule(32, 32));
  code = editor.getMolecule().getIDCode();
  requestAnimationFrame(makeRoom);
}

export async function showSketcher(onEdit) {
  if (!element) return;
  await (loading ??= import("./sketcher/openchemlib.js").then(library => {
    Molecule = library.Molecule;
    editor = new library.CanvasEditor(element);
    code = editor.getMolecule().getIDCode();
    const edited = () => {
      const molecule = editor.getMolecule(), now = molecule.getIDCode();
      onEdit(molecule.getAllAtoms() ? molecule.toMolfileV3() : null, now !== code);
      code = now;
    };
    editor.setOnChangeListener(({ type, isUserEvent }) => type === "molecule" && isUserEvent && edited());
    // The editor tells of a change only after its next painting.
    document.addEventListener("pointerup", ({ target }) => element.contains(target) && editor.getMolecule().getIDCode() !== code && edited());
  }));
  requestAnimationFrame(() =>
    requestAnimationFrame(() => {
      if (waiting !== undefined) draw(waiting);
      element.dataset.ready = "";
    }),
  );
}
