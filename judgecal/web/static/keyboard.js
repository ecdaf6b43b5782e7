// What each key does.

import {
  changeDraft,
  chooseBucket,
  chooseLabel,
  saveDraft,
  skip,
  undo,
} from "./actions.js";
import { showTyped } from "./choices.js";
import { byId } from "./dom.js";
import {
  choicesStartingWith,
  draftLacksLabel,
  labelChoices,
  notApplicableChoices,
  state,
} from "./state.js";

const SKIP_KEY = "s";
const UNDO_KEY = "u";
const LETTER = /^\p{L}$/u;

export function onKeyDown(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || event.isComposing || !event.key) {
    return;
  }
  const key = event.key.toLowerCase();
  if (event.target.matches("input, textarea")) {
    onKeyInTextBox(event, key);
    return;
  }
  // A held key must not label a run of items unseen.
  if (event.repeat || state.isBusy || !state.view) {
    return;
  }
  if (startsNote(event.key)) {
    byId("note").focus();
  } else if (key === UNDO_KEY) {
    undo();
  } else if (state.view.subject) {
    onKeyOnItem(event, key);
  }
}

// Enter in the note saves. Otherwise, Enter and Escape leave the box.
function onKeyInTextBox(event, key) {
  if (key !== "enter" && key !== "escape") {
    return;
  }
  event.preventDefault();
  const isEnterInNote = key === "enter" && event.target === byId("note");
  if (!isEnterInNote) {
    event.target.blur();
  } else if (!event.repeat) {
    saveDraft();
  }
}

// While a bucket is being chosen, any letter but a lower-case shortcut starts the note,
// so that someone who starts typing one does not skip or undo by it.
function startsNote(character) {
  const isShortcut = character === SKIP_KEY || character === UNDO_KEY;
  return keysChooseBucket() && LETTER.test(character) && !isShortcut;
}

function keysChooseBucket() {
  return Boolean(state.view.dispute) && !draftLacksLabel();
}

function onKeyOnItem(event, key) {
  if (key === SKIP_KEY) {
    skip();
  } else if (key === "escape" || key === "backspace") {
    clearChoice();
  } else if (key === "enter" && !state.typed) {
    const targetUsesEnter = event.target.matches("button, a, summary");
    if (!targetUsesEnter) {
      saveDraft();
    }
  } else if (key === "enter" || key.length === 1) {
    typeKey(event, key);
  }
}

// Clears what has been typed or, if nothing has, the draft's bucket and label.
function clearChoice() {
  if (state.view.dispute && !state.typed) {
    changeDraft({ bucket: "", label: "" });
  } else {
    state.typed = "";
    showTyped();
  }
}

// Adds a character to what has been typed. A choice is taken as soon as no longer key
// starts with its own: on a scale of 1 to 10, 7 at once, but 1 only with Enter.
function typeKey(event, key) {
  const isEnter = key === "enter";
  const text = isEnter ? state.typed : state.typed + key;
  const isForBucket = keysChooseBucket();
  const outcomes = [...labelChoices(), ...notApplicableChoices()];
  const choices = isForBucket ? state.about.buckets : outcomes;
  const matches = choicesStartingWith(text, choices);
  const exactMatch = matches.find((choice) => choice.key === text);
  const isTaken = Boolean(exactMatch) && (isEnter || matches.length === 1);

  state.typed = "";
  if (matches.length > 0) {
    event.preventDefault();
    state.typed = isTaken ? "" : text;
  }
  showTyped();

  if (isTaken) {
    const choose = isForBucket ? chooseBucket : chooseLabel;
    choose(exactMatch.label);
  }
}
