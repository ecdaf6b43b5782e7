// What the page knows, and questions about it.

export const state = {
  about: undefined, // the rubrics, buckets and limits; see about.py
  view: undefined, // the queue and its current step, unless loading; see views.py
  who: "", // the name that decisions are saved under
  draft: {}, // a disagreement's bucket, label and note, until they are saved
  typed: "", // the start of a key of several characters
  isBusy: false, // a request is under way
};

export function currentRubric() {
  const { criterion } = state.view.subject;
  return state.about.rubrics.find((rubric) => rubric.name === criterion);
}

export function hasSeveralCriteria() {
  return state.about.rubrics.length > 1;
}

// The labels to choose from. In a disagreement, none counts as the present label.
export function labelChoices() {
  const presentLabel = state.view.dispute?.human;
  return currentRubric().choices.filter((choice) => choice.counts_as !== presentLabel);
}

// "Does not apply", as a list that is empty if it cannot be chosen now.
export function notApplicableChoices() {
  const choice = currentRubric().not_applicable;
  if (!choice || choice.label === state.view.dispute?.human) {
    return [];
  }
  return [choice];
}

export function choicesStartingWith(text, choices) {
  return choices.filter((choice) => choice.key.startsWith(text));
}

// Whether choosing this bucket means correcting the label too.
export function correctsLabel(bucket) {
  const choice = state.about.buckets.find(({ label }) => label === bucket);
  return Boolean(choice?.corrects);
}

export function draftLacksLabel() {
  return correctsLabel(state.draft.bucket) && !state.draft.label;
}

export function draftIsComplete() {
  return Boolean(state.draft.bucket) && !draftLacksLabel();
}

// The draft is kept in the browser, so that it survives a reload.
function draftStorageKey() {
  return JSON.stringify([state.view.queue, state.view.subject]);
}

export function storeDraft() {
  sessionStorage.setItem(draftStorageKey(), JSON.stringify(state.draft));
}

export function restoreDraft() {
  state.draft = JSON.parse(sessionStorage.getItem(draftStorageKey())) ?? {};
}

export function forgetDraft() {
  sessionStorage.removeItem(draftStorageKey());
}
