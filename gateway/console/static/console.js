// Every page works without this script. It adds local times, keys, copying and live updates.
"use strict";

const POLL_MS = 3000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function showLocalTimes(root) {
  const now = new Date();
  for (const element of all("time", root)) {
    const moment = new Date(element.dateTime);
    const clock = { hour: "numeric", minute: "2-digit" };
    const day = { month: "short", day: "numeric" };
    const parts = moment.toDateString() === now.toDateString() ? clock
      : moment.getFullYear() === now.getFullYear() ? { ...day, ...clock } : { ...day, year: "numeric" };
    element.textContent = moment.toLocaleString([], parts);
    element.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
}

// A button that floats above the page, so that news never moves what is being read.
function offer(text, accept) {
  const news = document.getElementById("news");
  const button = news.firstChild ?? news.appendChild(document.createElement("button"));
  button.className = "primary";
  if (button.textContent !== text) button.textContent = text;
  button.onclick = () => { button.remove(); accept(); };
}

async function poll(url, handle) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    // With the gateway away, the page stays as it is and asks again.
    const response = await fetch(url).catch(() => null);
    if (response?.redirected) return offer("You are signed out. Sign in", () => location.reload());
    const text = response?.ok && await response.text().catch(() => null);
    if (text) handle(text);
  }
}

function keepListLive(list) {
  let shown = list.innerHTML;
  const ids = (root) => all("[data-row]", root).map((row) => row.dataset.row);
  poll(location.href, (text) => {
    const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]");
    const markup = fresh.innerHTML;
    if (markup === shown) return;
    const show = () => {
      const ticked = all(":checked", list).map((box) => box.value);
      shown = markup;
      list.replaceChildren(...fresh.childNodes);
      for (const box of all(".pick input", list)) box.checked = ticked.includes(box.value);
      showLocalTimes(list);
      countSelected();
      document.getElementById("news").replaceChildren();
    };
    const inUse = scrollY > 0 || list.querySelector("[data-row]:hover, :focus, :checked") || String(getSelection());
    if (!inUse) return show();
    const known = new Set(ids(list));
    const added = ids(fresh).filter((id) => !known.has(id)).length;
    offer(added ? `Show ${added} new` : "Show changes", show);
  });
}

function watchTask({ watch, seq }) {
  const reload = () => location.assign(watch.replace(/\/seq$/, ""));
  poll(watch, (latest) => {
    if (latest === seq) return;
    offer("This task has changed. Reload", () => {
      const edited = all("textarea").some((field) => field.value !== field.defaultValue);
      if (!edited || confirm("Reload, and lose what you have typed?")) reload();
    });
  });
}

function countSelected() {
  for (const count of all("[data-count]")) count.textContent = `${all(".pick :checked").length} selected`;
}

function moveInList(step) {
  const rows = all("[data-row]");
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[at < 0 ? 0 : at + step]?.querySelector(".subject").focus();
}

// Revise and Reject need a note: without one, they lead to its field, where Ctrl+Enter finishes.
function lacksNote(button) {
  const field = document.getElementById(button.dataset.needs);
  if (!field || field.value.trim()) return false;
  field.dataset.submits = button.id;
  field.placeholder = `Say why, then press Ctrl+Enter to ${button.id}.`;
  field.focus();
  return true;
}

function onKey(event) {
  const field = event.target.closest("textarea, select, input:not([type=checkbox])");
  if (field) {
    if (event.key === "Escape") field.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (field.readOnly) return;
      (document.getElementById(field.dataset.submits) ?? field.form?.querySelector("button"))?.click();
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") return moveInList(event.key === "j" ? 1 : -1);
  // A held key must not go on to approve the next task, unread.
  if (event.repeat) return;
  // Left to the browser, this Enter would press the form's first button, Assign.
  if (event.key === "Enter" && event.target.matches(".pick input")) {
    event.preventDefault();
    return event.target.closest("[data-row]").querySelector(".subject").click();
  }
  const box = event.key === "x" && event.target.closest("[data-row]")?.querySelector(".pick input");
  const target = box || all("[data-key]").find((element) => element.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (box || target.matches("button")) target.click();
  else target.focus();
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  // There is no clipboard over plain HTTP; the text is then left selected.
  await navigator.clipboard?.writeText(code.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
}

function onClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  if ("copy" in button.dataset) copy(button);
  if (lacksNote(button)) event.preventDefault();
  if ("selectAll" in button.dataset) {
    for (const box of all(".pick input")) box.checked = true;
    countSelected();
  }
}

function onSubmit(event) {
  const form = event.target;
  const repeated = form.method === "post" && Date.now() - (form.dataset.sentAt ?? 0) < 1500;
  if (repeated || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else form.dataset.sentAt = Date.now();
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
document.addEventListener("submit", onSubmit);
document.addEventListener("change", countSelected);
all("[data-live]").forEach(keepListLive);
all("[data-watch]").forEach((element) => watchTask(element.dataset));
showLocalTimes(document);
countSelected();

// What was just done is said once, and is no part of the view that a link shares.
const address = new URL(location);
address.searchParams.delete("done");
history.replaceState(null, "", address);
