// A table of molecules. Only the rows in sight are fetched and drawn, however long it is.

import { $, $$, announce, fill, latest, make, on, toast } from "./dom.js";
import { clearError, fieldOf, restore, showError, valuesOf } from "./forms.js";
import { contexts, forget, markOutdated } from "./jobs.js";
import { ask } from "./server.js";
import { save, work } from "./work.js";

const ROW_PX = 92, KEPT_BLOCKS = 30;
// The filter that the rows obey, which is not a half-typed one.
const viewOf = listing => work.views[listing.dataset.id]?.applied ?? {};

function setUp(listing) {
  const { id, total } = listing.dataset, size = Number(listing.dataset.block);
  const form = $(".view", listing), scroller = $(".scroller", listing), rows = $(".rows", listing);
  const state = (work.views[id] ??= { top: 0 }), blocks = new Map();
  let count = 0, isChanged = true;
  restore(form, state.typed);

  const fetchBlock = (block, view) => ask("POST", "answers/rows", { job: id, block, ...view });
  function place(block, html) {
    const element = make("div", { className: "block", role: "none", innerHTML: html });
    element.style.top = `${block * size * ROW_PX}px`;
    const next = Math.min(...[...blocks.keys()].filter(other => other > block));
    rows.insertBefore(element, blocks.get(next) ?? null); // in order, for the Tab key
    blocks.set(block, element);
  }

  async function applyView() {
    isChanged = false;
    let answer;
    try {
      const view = valuesOf(form);
      answer = await fetchBlock(0, view);
      state.applied = view;
      clearError(form);
    } catch (error) {
      showError(form, error);
      answer = await fetchBlock(0, state.applied);
    }
    blocks.clear();
    rows.replaceChildren();
    count = answer.count;
    $(".meaning", listing).textContent = answer.meaning && `Rows with: ${answer.meaning}`;
    rows.style.height = `${count * ROW_PX}px`;
    scroller.ariaRowCount = count + 1;
    $(".count", listing).textContent = `${count.toLocaleString("en")} of ${Number(total).toLocaleString("en")} molecules`;
    for (const button of $$("[data-sort]", listing)) {
      const sort = state.applied?.sort ?? "";
      button.parentNode.ariaSort = sort.slice(1) === button.dataset.sort ? { "-": "descending", "+": "ascending" }[sort[0]] : null;
    }
    place(0, answer.html);
    scroller.scrollTop = state.top;
    save();
    markOutdated();
  }

  function missing() {
    const [first, last] = [0, scroller.clientHeight].map(down => Math.floor((scroller.scrollTop + down) / (size * ROW_PX)));
    const inSight = Array.from({ length: last - first + 1 }, (_, step) => first + step);
    for (const [block, element] of blocks) {
      if (Math.abs(block - first) > KEPT_BLOCKS) element.remove(), blocks.delete(block);
    }
    return [...inSight, last + 1, first - 1].find(block => block >= 0 && block * size < count && !blocks.has(block));
  }

  const update = latest(async () => {
    try {
      if (isChanged) await applyView();
      for (let block; !isChanged && (block = missing()) !== undefined; ) place(block, (await fetchBlock(block, state.applied)).html);
    } catch (error) {
      showError(form, error);
    }
  });
  let timer;
  form.oninput = ({ target }) => {
    Object.assign(state, { typed: valuesOf(form), top: 0 });
    save();
    clearTimeout(timer);
    timer = setTimeout(() => ((isChanged = true), update()), target.type === "text" ? 250 : 0);
  };
  scroller.onscroll = update;
  scroller.onscrollend = () => ((state.top = scroller.scrollTop), save());
  new ResizeObserver(() => {
    if (scroller.clientHeight && !scroller.scrollTop) scroller.scrollTop = state.top; // it was hidden
    update();
  }).observe(scroller);
  update();
}

on("answered", ".result", result => $$(".listing", result).forEach(setUp));
on("click", "[data-sort]", button => {
  const select = fieldOf(button.closest(".listing"), "sort"), name = button.dataset.sort;
  select.value = select.value === `-${name}` ? `+${name}` : `-${name}`;
  announce(select, "input");
});
on("click", "[data-row]", async button => {
  try {
    const { html } = await ask("POST", "answers/row", { job: button.closest(".listing").dataset.id, row: button.dataset.row });
    fill($("#row-details > div"), html);
    $("#row-details").showModal();
  } catch (error) {
    toast(error.message);
  }
});
on("click", "dialog [data-close], dialog [data-open]", button => button.closest("dialog").close());

contexts.export = form => (form.closest(".listing") ? viewOf(form.closest(".listing")) : {});
contexts.check = () => valuesOf($("#screen"));
contexts.host = () => ({ job: work.jobs.screen?.id, ...work.views[work.jobs.screen?.id]?.applied, sort: "" });
on("answered", "#screen-result", result => ($("#host-section").hidden = !$(".listing", result)));
on("submit", "#screen", () => ["#check", "#host"].forEach(id => forget($(id))));
