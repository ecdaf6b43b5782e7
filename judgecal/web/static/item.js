// Shows the current item: its texts, its rubric and any disagreement.

import { meaningsAreOnButtons, showChoices } from "./choices.js";
import { byId, element, setText } from "./dom.js";
import { currentRubric, hasSeveralCriteria, restoreDraft, state } from "./state.js";

const ANSWER_FIELD = /^answer(_[ab])?$/;

export function showItem() {
  const isNewItem = byId("id").textContent !== state.view.subject.item;
  setText("id", state.view.subject.item);
  showTexts(state.view.texts);
  showRubric(currentRubric());
  for (const id of ["dispute", "sorting", "noting", "save"]) {
    byId(id).hidden = !state.view.dispute;
  }
  if (state.view.dispute) {
    showDispute(state.view.dispute);
  }
  placeRubric();
  restoreDraft();
  byId("note").value = state.draft.note ?? "";
  state.typed = "";
  showChoices();

  const isScrolledPast = byId("item").getBoundingClientRect().top < 0;
  if (isNewItem && isScrolledPast) {
    byId("status").scrollIntoView();
  }
}

function showTexts(texts) {
  const sections = texts.map(([name, text]) => fieldSection(name, text));
  if (sections.length === 0) {
    const message = "This item has no text. Look it up by its id.";
    sections.push(element("p", { className: "muted" }, message));
  }
  byId("texts").replaceChildren(...sections);
}

function fieldSection(name, text) {
  const heading = element("h2", { className: "eyebrow" }, name.replaceAll("_", " "));
  const className = ANSWER_FIELD.test(name) ? name : "";
  const section = element("section", { className }, heading);
  if (text.trim()) {
    section.append(element("p", { className: "verbatim", dir: "auto" }, text));
  } else {
    section.append(element("p", { className: "muted" }, "(empty)"));
  }
  return section;
}

function showRubric(rubric) {
  let heading = `Rubric: ${rubric.name}`;
  if (hasSeveralCriteria()) {
    const position = state.about.rubrics.indexOf(rubric) + 1;
    heading += ` (${position} of ${state.about.rubrics.length})`;
  }
  setText("criterion", heading);

  const noDescription =
    "No rubric is written yet. Add a description to the criterion in the spec.";
  setText("description", rubric.description || noDescription);
  setText("applies-when", rubric.applies);
  byId("applies").hidden = !rubric.applies;
  setText("facts", rubric.reference);
  byId("reference").hidden = !rubric.reference;
  showLevels(rubric.choices);
}

// Lists what each label means, unless the buttons say so.
function showLevels(choices) {
  const list = byId("levels");
  list.replaceChildren();
  if (meaningsAreOnButtons()) {
    return;
  }
  for (const { label, meaning } of choices) {
    if (meaning) {
      list.append(element("dt", {}, label), element("dd", {}, meaning));
    }
  }
}

// Sorting needs the whole side panel, so the rubric then moves below the disagreement.
function placeRubric() {
  const rubric = byId("rubric");
  rubric.classList.toggle("card", Boolean(state.view.dispute));
  if (state.view.dispute) {
    byId("reading").append(rubric);
  } else if (!byId("side").contains(rubric)) {
    byId("side").prepend(rubric);
  }
}

function showDispute({ human, people, judge, reason, trials }) {
  setText("human", human);
  setText("people", peopleText(people));
  setText("judge", judge);
  setText("reason", reason || "It gave no reason.");
  setText("trials", trialsText(trials));
}

// Each person's label, if several people gave one.
function peopleText(people) {
  if (people.length <= 1) {
    return "";
  }
  return people.map(([person, label]) => `${person}: ${label}`).join(", ");
}

// The label of each of the judge's trials, if they differ.
function trialsText(trials) {
  if (new Set(trials).size <= 1) {
    return "";
  }
  const labels = trials.map((label) => label ?? "no verdict");
  return `Its trials: ${labels.join(", ")}`;
}
