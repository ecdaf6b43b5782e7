// Shows the queue: its tab, the progress, and the current item or why there is none.

import { byId, element, formatCount, setText } from "./dom.js";
import { showItem } from "./item.js";
import { hasSeveralCriteria, state } from "./state.js";

const QUEUE_PURPOSES = {
  random:
    "Unlabelled items in random order, to measure the judge. Its verdict stays hidden.",
  "second opinion":
    "Items that others labelled, to measure how far people agree." +
    " Their labels stay hidden.",
  "split votes":
    "Items on which the judge wavered, to improve it." +
    " These labels are left out of the figures.",
  disagreements:
    "Items on which the judge and people differ." +
    " Say why, so that the right thing gets mended.",
};
export const QUEUES = Object.keys(QUEUE_PURPOSES);
const QUEUES_WITHOUT_HOLDOUT = ["split votes", "disagreements"];

// The end of a queue's address, such as "#split-votes".
export function hashOf(queue) {
  return `#${queue.replace(" ", "-")}`;
}

export function showLoading() {
  for (const id of ["work", "empty", "status", "notice", "failure"]) {
    byId(id).hidden = true;
  }
  byId("loading").hidden = false;
}

export function showFailure(headline, detail) {
  byId("failure").replaceChildren(element("strong", {}, headline), " ", detail);
  byId("failure").hidden = false;
  byId("loading").hidden = true;
}

export function showView() {
  if (!location.hash) {
    history.replaceState(null, "", hashOf(state.view.queue));
  }
  showQueueTabs(state.view.queue);
  byId("loading").hidden = true;
  byId("failure").hidden = true;
  showProgress();
  setText("notice", state.view.notice);
  byId("work").hidden = !state.view.subject;
  byId("empty").hidden = Boolean(state.view.subject);
  document.activeElement?.blur();
  if (state.view.subject) {
    showItem();
  } else {
    showEmptyQueue();
  }
}

// Marks the queue's tab, and says what the queue is for.
export function showQueueTabs(queue) {
  for (const tab of byId("queues").children) {
    tab.ariaCurrent = String(tab.hash === hashOf(queue));
  }
  let purpose = QUEUE_PURPOSES[queue] ?? "";
  if (state.about.holdout && QUEUES_WITHOUT_HOLDOUT.includes(queue)) {
    purpose += " The holdout is never shown here.";
  }
  setText("purpose", purpose);
}

function showProgress() {
  const { done, left, last } = state.view;
  const total = done + left;
  byId("status").hidden = total === 0;
  byId("bar").max = Math.max(total, 1);
  byId("bar").value = done;
  setText("progress", `${formatCount(done)} done, ${formatCount(left)} left`);
  byId("last").textContent = lastSavedText(last);
  byId("undo").disabled = !last;
}

function lastSavedText(last) {
  if (!last) {
    return "";
  }
  const text = `Last saved: “${last.said}” for ${last.subject.item}`;
  return hasSeveralCriteria() ? `${text} (${last.subject.criterion})` : text;
}

function showEmptyQueue() {
  setText("empty-title", state.view.done ? "All done here" : "Nothing is waiting here");
  setText("empty-why", state.view.empty);
  byId("empty-next").hidden = !state.view.done;
}
