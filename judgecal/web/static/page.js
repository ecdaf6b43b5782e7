// The server holds all state. This shows what it sends, and moves on only once it has answered.

const QUEUES = {
  random: "Unlabelled items in random order, to measure the judge. Its verdict stays hidden.",
  "second opinion": "Items that others labelled, to measure how far people agree. Their labels stay hidden.",
  "split votes": "Items on which the judge wavered, to improve it. These labels are left out of the figures.",
  disagreements: "Items on which the judge and people differ. Say why, so that the right thing gets mended.",
};
const DEV_ONLY = ["split votes", "disagreements"];
const WRONG_LABEL = "label was wrong";
const BUCKETS = [
  ["judge error", "Judge error", "It is wrong, though the rubric is clear."],
  ["unclear rubric", "Unclear rubric", "It can be read either way."],
  ["mishandled input", "Mishandled input", "The judge fails on this kind of input."],
  [WRONG_LABEL, "My label was wrong", "Reports count the labels changed here."],
].map(([label, title, meaning], at) => ({ label, title, meaning, key: String(at + 1) }));
const HINTS = { range: "Click, or type the number.", pairwise: "Click, or press A, B or T." };
const GONE = "judgecal review is not answering. If it was stopped, start it again and use the address it prints.";
const AFTER_FAILURE = "Then try again. Your earlier work is safe.";

const $ = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const capital = (text) => text[0].toUpperCase() + text.slice(1);

let about, view, who;
let draft = {}; // a disagreement's bucket, label and note, until they are saved
let typed = ""; // the start of a key of several characters
let busy = false;
let underWay = Promise.resolve();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // a string becomes text, never markup
  return made;
}

function put(id, text) {
  $(id).textContent = text;
  $(id).hidden = !text;
}

async function call(name, body) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // Under no-referrer, some browsers would send "Origin: null", which the server refuses.
  const response = await fetch(name, { ...sending, referrerPolicy: "same-origin" }).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fail(headline, detail) {
  $("failure").replaceChildren(element("strong", {}, headline), " ", detail);
  $("failure").hidden = false;
  $("loading").hidden = true;
}

async function send(name, body, headline) {
  busy = true;
  document.body.ariaBusy = "true";
  try {
    const next = await call(name, { who, queue: view?.queue, ...body });
    if (name === "save") sessionStorage.removeItem(draftName());
    view = next;
    show();
  } catch (error) {
    fail(headline, name === "open" ? error.message : `${error.message}\n${AFTER_FAILURE}`);
  }
  busy = false;
  document.body.ariaBusy = "false";
}

function act(name, body, headline) {
  // A key pressed before the next item is on screen cannot have been meant for it.
  if (!busy && body) underWay = send(name, body, headline);
}

const save = (cells) => act("save", { ...view.subject, ...cells }, "Not saved.");
const skip = () => act("skip", view?.subject, "Not skipped.");
const undo = () => act("undo", view?.last?.subject, "Not undone.");

function open() {
  underWay = underWay.then(() => {
    const queue = Object.keys(QUEUES).find((name) => location.hash === anchor(name)) ?? "";
    view = undefined;
    for (const id of ["work", "empty", "status", "notice", "failure"]) $(id).hidden = true;
    $("loading").hidden = false;
    showQueue(queue);
    return send("open", { queue }, "This queue cannot be shown.");
  });
}

const anchor = (queue) => `#${queue.replace(" ", "-")}`;
const rubric = () => about.rubrics.find(({ name }) => name === view.subject.criterion);
const draftName = () => JSON.stringify([view.queue, view.subject]);
const otherLabels = () => rubric().choices.filter(({ label }) => label !== view.dispute?.human);
const draftIsWhole = () => Boolean(draft.bucket && (draft.bucket !== WRONG_LABEL || draft.label));

function showQueue(queue) {
  for (const link of $("queues").children) link.ariaCurrent = String(link.hash === anchor(queue));
  const held = about.holdout && DEV_ONLY.includes(queue) ? " The holdout is never shown here." : "";
  put("purpose", queue && QUEUES[queue] + held);
}

function show() {
  const { queue, done, left, last, subject } = view;
  if (!location.hash) history.replaceState(null, "", anchor(queue));
  showQueue(queue);
  $("loading").hidden = $("failure").hidden = true;
  $("status").hidden = !(done + left);
  Object.assign($("bar"), { max: done + left || 1, value: done });
  put("progress", `${number(done)} done, ${number(left)} left`);
  const on = last && about.rubrics.length > 1 ? ` (${last.subject.criterion})` : "";
  $("last").textContent = last ? `Last saved: “${last.said}” for ${last.subject.item}${on}` : "";
  $("undo").disabled = !last;
  put("notice", view.notice);
  $("work").hidden = !subject;
  $("empty").hidden = Boolean(subject);
  document.activeElement?.blur();
  if (subject) return showItem();
  put("empty-title", done ? "All done here" : "Nothing is waiting here");
  put("empty-why", view.empty);
  $("empty-next").hidden = !done;
}

function showItem() {
  const { subject, texts, dispute } = view;
  const { name, description, reference, choices } = rubric();
  const same = $("id").textContent === subject.item;
  put("id", subject.item);
  $("texts").replaceChildren(...texts.map(field));
  if (!texts.length) $("texts").append(element("p", { className: "muted" }, "This item has no text. Look it up by its id."));
  const which = about.rubrics.length > 1 ? ` (${about.rubrics.indexOf(rubric()) + 1} of ${about.rubrics.length})` : "";
  put("criterion", `Rubric: ${name}${which}`);
  put("description", description || "No rubric is written yet. Add a description to the criterion in the spec.");
  put("facts", reference);
  $("reference").hidden = !reference;
  // When labelling on a short scale, each meaning stands on its button.
  const levels = dispute || isLong(choices) ? choices.filter(({ meaning }) => meaning) : [];
  $("levels").replaceChildren(...levels.flatMap(({ label, meaning }) => [element("dt", {}, label), element("dd", {}, meaning)]));
  for (const id of ["dispute", "sorting", "noting", "save"]) $(id).hidden = !dispute;
  if (dispute) showDispute(dispute);
  // Sorting needs the whole side panel, so the rubric moves below the disagreement.
  $("rubric").classList.toggle("card", Boolean(dispute));
  if (dispute) $("reading").append($("rubric"));
  else if (!$("side").contains($("rubric"))) $("side").prepend($("rubric"));
  draft = JSON.parse(sessionStorage.getItem(draftName())) ?? {};
  $("note").value = draft.note ?? "";
  typed = "";
  showChoices();
  if (!same && $("item").getBoundingClientRect().top < 0) $("status").scrollIntoView();
}

function field([name, text]) {
  const body = text.trim() ? element("p", { className: "verbatim", dir: "auto" }, text) : element("p", { className: "muted" }, "(empty)");
  const className = /^answer(_[ab])?$/.test(name) ? name : "";
  return element("section", { className }, element("h2", { className: "eyebrow" }, name.replaceAll("_", " ")), body);
}

function showDispute({ human, people, judge, reason, trials }) {
  put("human", human);
  put("people", people.length > 1 ? people.map((pair) => pair.join(": ")).join(", ") : "");
  put("judge", judge);
  put("reason", reason || "It gave no reason.");
  put("trials", new Set(trials).size > 1 ? `Its trials: ${trials.map((label) => label ?? "no verdict").join(", ")}` : "");
}

const isLong = (choices) => choices.length > 11;

function buttons(id, choices, chosen, choose) {
  const bare = !choices.some(({ meaning }) => meaning);
  const numbers = choices.every(({ key, label }) => key === label && /\d/.test(key));
  const short = choices.length <= 3 && choices.every(({ label }) => label.length <= 8);
  $(id).classList.toggle("numbers", bare && numbers);
  $(id).classList.toggle("short", bare && short && !numbers);
  $(id).classList.toggle("many", isLong(choices));
  $(id).replaceChildren(
    ...choices.map(({ label, title, key, meaning }) => {
      const name = title ?? label;
      const why = meaning ? element("small", {}, meaning) : "";
      const parts = key === label ? [element("span", {}, name), why] : [element("kbd", {}, key.toUpperCase()), element("span", {}, name, why)];
      const button = element("button", { type: "button" }, ...parts);
      if (view.dispute) button.ariaPressed = String(label === chosen);
      // The second click of a double click would land on the next item.
      button.onclick = (event) => event.detail < 2 && choose(label);
      return button;
    }),
  );
}

function showChoices() {
  const { kind, choices } = rubric();
  const sorting = Boolean(view.dispute);
  const offered = otherLabels().map((choice) => ({
    ...choice,
    title: kind === "categories" ? choice.label : capital(choice.label),
    meaning: sorting || isLong(choices) ? "" : choice.meaning,
  }));
  buttons("buckets", BUCKETS, draft.bucket, chooseBucket);
  buttons("labels", offered, draft.label, chooseLabel);
  $("labelling").hidden = sorting && draft.bucket !== WRONG_LABEL;
  const subject = about.rubrics.length > 1 ? ` for “${view.subject.criterion}”` : "";
  put("ask", sorting ? "It should have been" : kind === "pairwise" ? `Which is better${subject}?` : `Your label${subject}`);
  $("save").disabled = !draftIsWhole();
  showTyped();
}

function showTyped() {
  const keys = rubric().choices.map(({ key }) => key);
  const enter = keys.some((key) => keys.some((other) => other !== key && other.startsWith(key)));
  const hint = enter ? "Click, or type the number and press Enter." : HINTS[rubric().kind];
  $("typed").replaceChildren(...(typed ? ["Typed ", element("kbd", {}, typed), " Go on, or press Enter. Esc clears it."] : hint ? [hint] : []));
}

function keepDraft() {
  sessionStorage.setItem(draftName(), JSON.stringify(draft));
}

function changeDraft(change) {
  draft = { ...draft, ...change };
  keepDraft();
  showChoices();
  if (draftIsWhole()) $("note").focus();
  else document.activeElement?.blur();
}

function chooseBucket(bucket) {
  const others = otherLabels();
  changeDraft({ bucket, label: bucket === WRONG_LABEL && others.length === 1 ? others[0].label : "" });
}

function chooseLabel(label) {
  if (view.dispute) changeDraft({ label });
  else save({ label });
}

function saveDraft() {
  if (draftIsWhole()) save(draft);
}

// A key is taken as soon as no longer one starts with it: 7 at once on 1-10, but 1 only with Enter.
function type(key) {
  const forLabel = !view.dispute || (draft.bucket === WRONG_LABEL && !draft.label);
  const [choices, choose] = forLabel ? [otherLabels(), chooseLabel] : [BUCKETS, chooseBucket];
  const text = key === "enter" ? typed : typed + key;
  const fitting = choices.filter((choice) => choice.key.startsWith(text));
  const exact = fitting.find((choice) => choice.key === text);
  const taken = exact && (key === "enter" || fitting.length === 1);
  typed = fitting.length && !taken ? text : "";
  showTyped();
  if (taken) choose(exact.label);
  return fitting.length > 0;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !event.key) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input, textarea")) {
    if (key !== "enter" && key !== "escape") return;
    event.preventDefault();
    if (key === "enter" && event.target === $("note")) return event.repeat || saveDraft();
    return event.target.blur();
  }
  if (event.repeat || busy || !view) return; // a held key must not label a run of items unseen
  // Someone who starts typing a note must not skip or undo by it.
  const choosingLabel = draft.bucket === WRONG_LABEL && !draft.label;
  if (view.dispute && !choosingLabel && /^\p{L}$/u.test(event.key) && !"su".includes(event.key)) return $("note").focus();
  if (key === "u") return undo();
  if (!view.subject) return;
  if (key === "s") return skip();
  if (key === "escape" || key === "backspace") {
    if (!typed && view.dispute) return changeDraft({ bucket: "", label: "" });
    typed = "";
    return showTyped();
  }
  if (key === "enter" && !typed) return event.target.matches("button, a, summary") || saveDraft();
  if ((key === "enter" || key.length === 1) && type(key)) event.preventDefault();
}

function rename() {
  who = $("who").value = $("who").value.trim() || who;
  sessionStorage.setItem("who", who);
  open();
}

async function start() {
  about = await call("about");
  document.title = `Review: ${about.title}`;
  for (const name of ["title", "file", "run"]) put(name, about[name]);
  for (const name of ["who", "note"]) $(name).maxLength = about.longest[name];
  who = $("who").value = sessionStorage.getItem("who") ?? about.who;
  $("queues").append(...Object.keys(QUEUES).map((name) => element("a", { href: anchor(name) }, capital(name))));
  $("who").onchange = rename;
  $("note").oninput = () => {
    draft.note = $("note").value;
    keepDraft();
  };
  $("save").onclick = saveDraft;
  $("skip").onclick = skip;
  $("undo").onclick = undo;
  addEventListener("keydown", onKey);
  addEventListener("hashchange", open);
  open();
}

start().catch((error) => fail("This page cannot start.", error.message));
