import { $, on, toast } from "./dom.js";
import { resume } from "./jobs.js";
import { share } from "./shared.js";
import { showPage, showTab } from "./tabs.js";
import "./uploads.js";
import "./listing.js";
import "./molecule.js";
import "./colour.js";
import "./textures.js";

// A button that sends another form, and brings its tab into sight.
on("click", "[data-ask]", ({ dataset }) => {
  const tab = $(`#${dataset.ask}-tab`);
  if (tab) {
    showTab(dataset.ask);
    tab.focus({ preventScroll: true });
    tab.scrollIntoView();
  }
  $(`#${dataset.ask}`).requestSubmit();
});
on("click", "[data-copy]", async button => {
  await navigator.clipboard.writeText(button.previousElementSibling.textContent);
  toast("Copied");
});

resume();
showPage();
share().catch(() => {});
