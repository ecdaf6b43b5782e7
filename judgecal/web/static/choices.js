// Shows the buttons for labels and buckets, and how to type them.

import { byId, capitalise, element, setText } from "./dom.js";
import {
  choicesStartingWith,
  correctsLabel,
  currentRubric,
  draftIsComplete,
  hasSeveralCriteria,
  labelChoices,
  notApplicableChoices,
  state,
} from "./state.js";

const TYPING_HINTS = {
  range: "Click, or type the number.",
  pairwise: "Click, or press A, B or T.",
};
const MOST_CHOICES_ON_A_SHORT_SCALE = 11;
const MOST_WORDS_IN_A_ROW = 3;
const LONGEST_WORD_IN_A_ROW = 8;

export function showChoices() {
  const { about, view, draft } = state;
  showButtons(byId("buckets"), about.buckets, draft.bucket);
  showButtons(byId("labels"), labelChoices().map(withCaptions), draft.label);
  const notApplicable = notApplicableChoices().map((choice) => ({
    ...choice,
    title: capitalise(choice.label),
  }));
  showButtons(byId("not-applicable"), notApplicable, draft.label);
  byId("labelling").hidden = Boolean(view.dispute) && !correctsLabel(draft.bucket);
  setText("ask", labelQuestion());
  byId("save").disabled = !draftIsComplete();
  showTyped();
}

function isLongScale(choices) {
  return choices.length > MOST_CHOICES_ON_A_SHORT_SCALE;
}

// When labelling on a short scale, each label's meaning stands on its button.
export function meaningsAreOnButtons() {
  return !state.view.dispute && !isLongScale(currentRubric().choices);
}

// A label's choice, with the title and the meaning that its button shows.
function withCaptions(choice) {
  const isCategory = currentRubric().kind === "categories";
  return {
    ...choice,
    title: isCategory ? choice.label : capitalise(choice.label),
    meaning: meaningsAreOnButtons() ? choice.meaning : "",
  };
}

function labelQuestion() {
  if (state.view.dispute) {
    return "It should have been";
  }
  const { criterion } = state.view.subject;
  const forCriterion = hasSeveralCriteria() ? ` for “${criterion}”` : "";
  if (currentRubric().kind === "pairwise") {
    return `Which is better${forCriterion}?`;
  }
  return `Your label${forCriterion}`;
}

function showButtons(container, choices, chosen) {
  setButtonLayout(container, choices);
  container.replaceChildren();
  for (const choice of choices) {
    const button = choiceButton(choice);
    if (state.view.dispute) {
      button.ariaPressed = String(choice.label === chosen);
    }
    container.append(button);
  }
}

// Numbers, or a few short words, stand side by side unless they have meanings to show.
function setButtonLayout(container, choices) {
  const hasMeanings = choices.some((choice) => choice.meaning);
  const areNumbers = choices.every(({ key, label }) => key === label && /\d/.test(key));
  const areShort =
    choices.length <= MOST_WORDS_IN_A_ROW &&
    choices.every((choice) => choice.label.length <= LONGEST_WORD_IN_A_ROW);
  container.classList.toggle("numbers", !hasMeanings && areNumbers);
  container.classList.toggle("short", !hasMeanings && !areNumbers && areShort);
  container.classList.toggle("many", isLongScale(choices));
}

// A button, which shows its key unless that is the label itself.
function choiceButton({ label, title, key, meaning }) {
  const button = element("button", { type: "button", value: label });
  const caption = meaning ? element("small", {}, meaning) : "";
  if (key === label) {
    button.append(element("span", {}, title), caption);
  } else {
    button.append(element("kbd", {}, key.toUpperCase()));
    button.append(element("span", {}, title, caption));
  }
  return button;
}

// Shows what has been typed of a key so far, or else how to type one.
export function showTyped() {
  if (state.typed) {
    const advice = " Go on, or press Enter. Esc clears it.";
    byId("typed").replaceChildren("Typed ", element("kbd", {}, state.typed), advice);
  } else {
    byId("typed").textContent = typingHint();
  }
}

function typingHint() {
  const { kind, choices } = currentRubric();
  for (const { key } of choices) {
    const startsAnotherKey = choicesStartingWith(key, choices).length > 1;
    if (startsAnotherKey) {
      return "Click, or type the number and press Enter.";
    }
  }
  return TYPING_HINTS[kind] ?? "";
}
