"use strict";

for (const list of document.querySelectorAll(".reading")) {
  const filters = list.querySelector(".filters");
  if (!filters) continue;
  const items = [...list.querySelectorAll(".item")];
  const texts = items.map((item) => item.textContent.toLowerCase());
  const selects = [...filters.querySelectorAll("select")];
  const search = filters.querySelector("input");
  const opener = filters.querySelector("button");

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    items.forEach((item, at) => {
      const chosen = selects.every(({ name, value }) => !value || item.dataset[name].split(" ").includes(value));
      item.hidden = !(chosen && words.every((word) => texts[at].includes(word)));
    });
    const shown = items.filter((item) => !item.hidden).length;
    list.querySelector(".showing").textContent = `Showing ${shown} of the ${items.length} listed here.`;
  };

  filters.addEventListener("input", filter);
  // A browser restores the controls after the script has run, without an input event.
  addEventListener("pageshow", filter);
  opener.addEventListener("click", () => {
    const open = opener.textContent === "Open all";
    for (const item of items) item.open = open;
    opener.textContent = open ? "Close all" : "Open all";
  });
  filters.hidden = false;
}

// Paper cannot be unfolded, and older browsers lack the style rule that sees to this.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
