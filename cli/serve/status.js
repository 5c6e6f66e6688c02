// Filters the status page, and keeps it fresh. It only moves elements that the server made, and builds no markup.
"use strict";

const REFRESH_MS = 3000;
const PATIENCE_MS = 10000;
const element = (id) => document.getElementById(id);
let freshAt = new Date();

function applyFilter() {
  const words = element("filter").value.toLowerCase().split(/\s+/);
  const rows = element("rows").querySelectorAll("tr[class]");
  let shown = 0;
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    shown += !row.hidden;
  }
  const all = `${rows.length} ${rows.length === 1 ? "table" : "tables"}`;
  element("shown").textContent = shown === rows.length ? all : `${shown} of ${all}`;
}

async function load() {
  const reply = await fetch(location.origin + location.pathname, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  document.title = page.title;
  element("summary").replaceWith(page.getElementById("summary"));
  // Someone may be copying an error.
  const selection = getSelection();
  if (selection.isCollapsed || !element("rows").contains(selection.anchorNode)) {
    element("rows").replaceWith(page.getElementById("rows"));
    applyFilter();
  }
  freshAt = new Date();
}

async function refresh() {
  try {
    if (!document.hidden) await load();
    element("stale").hidden = true;
  } catch {
    element("stale").textContent = `The server does not answer. This is how things stood at ${freshAt.toLocaleString()}.`;
    element("stale").hidden = false;
  }
  setTimeout(refresh, REFRESH_MS);
}

element("tools").hidden = false;
element("filter").addEventListener("input", applyFilter);
applyFilter();
setTimeout(refresh, REFRESH_MS);
