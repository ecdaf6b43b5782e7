// What a person can do, and the requests to the server that carry it out.

import { showChoices } from "./choices.js";
import { byId } from "./dom.js";
import {
  QUEUES,
  hashOf,
  showFailure,
  showLoading,
  showQueueTabs,
  showView,
} from "./queue.js";
import {
  correctsLabel,
  draftIsComplete,
  forgetDraft,
  labelChoices,
  notApplicableChoices,
  state,
  storeDraft,
} from "./state.js";

const SERVER_GONE =
  "judgecal review is not answering." +
  " If it was stopped, start it again and use the address it prints.";
const RETRY_ADVICE = "Then try again. Your earlier work is safe.";
const FAILURE_HEADLINES = {
  open: "This queue cannot be shown.",
  save: "Not saved.",
  skip: "Not skipped.",
  undo: "Not undone.",
};

let lastRequest = Promise.resolve();

// Opens the queue that the address names, once any request under way has ended.
// If it names none, the server chooses.
export function openQueue() {
  lastRequest = lastRequest.then(() => {
    const queue = QUEUES.find((name) => hashOf(name) === location.hash) ?? "";
    state.view = undefined;
    showLoading();
    showQueueTabs(queue);
    return send("open", { queue });
  });
}

export function chooseLabel(label) {
  if (state.view.dispute) {
    changeDraft({ label });
  } else {
    save({ label });
  }
}

// Chooses a bucket. If the label was wrong and only one other exists, it is chosen too,
// unless the judge said that the criterion does not apply.
export function chooseBucket(bucket) {
  const otherLabels = labelChoices();
  const { judge } = state.view.dispute;
  const mayNotApply = notApplicableChoices().some((choice) => choice.label === judge);
  let label = "";
  if (correctsLabel(bucket) && otherLabels.length === 1 && !mayNotApply) {
    label = otherLabels[0].label;
  }
  changeDraft({ bucket, label });
}

export function changeDraft(change) {
  state.draft = { ...state.draft, ...change };
  storeDraft();
  showChoices();
  if (draftIsComplete()) {
    byId("note").focus();
  } else {
    document.activeElement?.blur();
  }
}

export function saveDraft() {
  if (draftIsComplete()) {
    save(state.draft);
  }
}

function save(decision) {
  sendUnlessBusy("save", { ...state.view.subject, ...decision });
}

export function skip() {
  if (state.view?.subject) {
    sendUnlessBusy("skip", state.view.subject);
  }
}

export function undo() {
  if (state.view?.last) {
    sendUnlessBusy("undo", state.view.last.subject);
  }
}

// A key pressed before the next item is on screen cannot have been meant for it.
function sendUnlessBusy(action, body) {
  if (!state.isBusy) {
    lastRequest = send(action, body);
  }
}

// Asks the server to open, save, skip or undo. Shows the new view, or the failure.
async function send(action, body) {
  setBusy(true);
  try {
    const asker = { who: state.who, queue: state.view?.queue };
    const nextView = await postJson(action, { ...asker, ...body });
    if (action === "save") {
      forgetDraft();
    }
    state.view = nextView;
    showView();
  } catch (error) {
    let detail = error.message;
    if (action !== "open") {
      detail += `\n${RETRY_ADVICE}`;
    }
    showFailure(FAILURE_HEADLINES[action], detail);
  }
  setBusy(false);
}

function setBusy(busy) {
  state.isBusy = busy;
  document.body.ariaBusy = String(busy);
}

function postJson(address, body) {
  return fetchJson(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

export async function fetchJson(address, options = {}) {
  let response;
  try {
    // Under no-referrer, some browsers send "Origin: null", which the server refuses.
    response = await fetch(address, { ...options, referrerPolicy: "same-origin" });
  } catch {
    throw new Error(SERVER_GONE);
  }
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}
