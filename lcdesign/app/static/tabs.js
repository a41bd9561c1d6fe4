// The four pages, and the tabs within them.

import { $, $$, announce, on } from "./dom.js";
import { save, work } from "./work.js";

export function showTab(name) {
  const chosen = $(`#${name}-tab`);
  for (const tab of chosen.parentNode.children) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
  work.tabs[chosen.parentNode.dataset.tabs] = name;
  save();
}

export function showPage(name = location.hash.slice(1)) {
  const links = $$("nav a"), chosen = links.find(link => link.hash === `#${name}`) ?? links[0];
  if (name && location.hash !== chosen.hash) history.pushState(null, "", chosen.hash);
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    $(`${link.hash}-page`).hidden = link !== chosen;
  }
  document.title = `${chosen.textContent} · lcdesign`;
  announce($(`${chosen.hash}-page`), "shown");
}

const nameOf = tab => tab.id.replace("-tab", "");
on("click", "[role=tab]", tab => showTab(nameOf(tab)));
on("keydown", "[role=tab]", (tab, { key }) => {
  const tabs = [...tab.parentNode.children].filter(one => !one.hidden), step = { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (!step) return;
  const next = tabs.at((tabs.indexOf(tab) + step) % tabs.length);
  next.focus();
  next.click();
});
addEventListener("hashchange", () => showPage());
for (const list of $$("[data-tabs]")) showTab(work.tabs[list.dataset.tabs] ?? nameOf(list.firstElementChild));
