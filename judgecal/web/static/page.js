// Starts the review page. The server holds all state: the page shows what it sends,
// and moves on only once it has answered.

import {
  chooseBucket,
  chooseLabel,
  fetchJson,
  openQueue,
  saveDraft,
  skip,
  undo,
} from "./actions.js";
import { byId, capitalise, element, setText } from "./dom.js";
import { onKeyDown } from "./keyboard.js";
import { QUEUES, hashOf } from "./queue.js";
import { state, storeDraft } from "./state.js";

async function start() {
  state.about = await fetchJson("about");
  showAbout();
  setName(sessionStorage.getItem("who") ?? state.about.who);
  addListeners();
  openQueue();
}

// Fills in the parts of the page that stay the same.
function showAbout() {
  document.title = `Review: ${state.about.title}`;
  setText("title", state.about.title);
  setText("file", state.about.file);
  setText("run", state.about.run);
  byId("who").maxLength = state.about.longest.who;
  byId("note").maxLength = state.about.longest.note;
  for (const queue of QUEUES) {
    byId("queues").append(element("a", { href: hashOf(queue) }, capitalise(queue)));
  }
}

function addListeners() {
  onButtonClick(byId("buckets"), chooseBucket);
  onButtonClick(byId("labels"), chooseLabel);
  onButtonClick(byId("not-applicable"), chooseLabel);
  byId("who").onchange = onNameChange;
  byId("note").oninput = onNoteInput;
  byId("save").onclick = saveDraft;
  byId("skip").onclick = skip;
  byId("undo").onclick = undo;
  addEventListener("keydown", onKeyDown);
  addEventListener("hashchange", openQueue);
}

// Calls `choose` with the label of whichever button in the container is clicked.
function onButtonClick(container, choose) {
  container.onclick = (event) => {
    const button = event.target.closest("button");
    // The second click of a double click would land on the next item.
    const isRepeatClick = event.detail > 1;
    if (button && !isRepeatClick) {
      choose(button.value);
    }
  };
}

function setName(name) {
  state.who = name;
  byId("who").value = name;
}

// Queues are each person's own, so a new name opens the queue again.
function onNameChange() {
  setName(byId("who").value.trim() || state.who);
  sessionStorage.setItem("who", state.who);
  openQueue();
}

function onNoteInput() {
  state.draft.note = byId("note").value;
  storeDraft();
}

start().catch((error) => showFailure("This page cannot start.", error.message));
