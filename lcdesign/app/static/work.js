// What this tab is doing. A reload finds it in the tab's own storage, and a new tab starts from the latest of any.

import { latest } from "./dom.js";
import { ask } from "./server.js";

const KEY = location.pathname;
const saved = JSON.parse(sessionStorage.getItem(KEY) ?? document.body.dataset.work);
export const work = { values: {}, jobs: {}, views: {}, tabs: {}, drawing: null, ...saved };

const share = latest(() => ask("PUT", "work", work).catch(() => {}));
let timer;

export function save() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(work));
  } catch {
    // A paste of megabytes does not fit, and the work before it stands.
  }
  clearTimeout(timer);
  timer = setTimeout(share, 400);
}
