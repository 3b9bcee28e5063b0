// Keys, and swapping in the server's next screen without a reload. The server holds all state.
import { openPicker } from "./picker.js";

const $ = (selector) => document.querySelector(selector);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const UNREACHABLE =
  "tagshelf does not answer, so that may not be saved. Start tagshelf review again, then repeat it.";
let busy = false; // a person's request is under way, so the screen is about to change
let turn = 0; // counts those requests, so that an older refresh never replaces a newer screen
let timer;

async function go(address, { body, remember = true } = {}) {
  if (busy) return;
  busy = true;
  turn += 1;
  document.body.ariaBusy = "true";
  try {
    const response = await fetch(address, body && { method: "POST", body });
    const text = await response.text();
    if (!response.headers.get("content-type")?.startsWith("text/html")) {
      $("#notice").textContent = text;
      return;
    }
    const before = $("#last [data-step]")?.dataset.step ?? 0;
    show(parse(text));
    if (remember && response.ok && response.url !== location.href) {
      history.pushState(null, "", response.url);
    }
    scrollTo(0, 0);
    $("main").focus({ preventScroll: true });
    const saved = $("#last [data-step]");
    const news = Number(saved?.dataset.step) > Number(before) ? saved : null;
    const parts = [$("#notice"), news, $("h1"), $(".best")];
    $("#spoken").textContent = parts.map((part) => part?.textContent.trim()).filter(Boolean).join(". ");
  } catch {
    $("#notice").textContent = UNREACHABLE;
  } finally {
    busy = false;
    document.body.ariaBusy = "false";
    watch();
  }
}

function show(page) {
  $("#screen").replaceWith(page.querySelector("#screen"));
  document.title = page.title;
  localTimes();
}

function localTimes() {
  for (const time of document.querySelectorAll("time")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString([], style);
  }
}

// While the server works in the background, ask how far it is. A resource's choices are never
// replaced once they show: a key may be on its way down.
function watch() {
  clearTimeout(timer);
  if ($("[data-refresh], [data-learning]")) timer = setTimeout(refresh, 500);
}

async function refresh() {
  const mine = turn;
  const whole = $("[data-refresh]");
  try {
    const response = await fetch(whole ? location.href : "/status");
    const page = parse(await response.text());
    if (response.ok && mine === turn && !busy && !$("dialog[open], main input:focus")) {
      if (whole && !page.querySelector("[data-refresh]")) show(page);
      else $("#status").replaceWith(page.querySelector("#status"));
    }
  } catch {
    // The next decision says so if the server is gone.
  }
  watch();
}

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (form.method === "post") go(form.action, { body: fields });
  else go(`${form.action}?${fields}`);
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([download])");
  const opens = event.target.closest("[data-opens]")?.dataset.opens;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(link.href);
  } else if (opens === "picker") {
    if (!busy) openPicker(fileUnder);
  } else if (opens) {
    document.getElementById(opens).showModal();
  } else {
    event.target.closest("[data-closes]")?.closest("dialog").close();
  }
});

function fileUnder(cell) {
  const body = new URLSearchParams(new FormData($("#decide")));
  body.set("category", cell);
  go($("#decide").action, { body });
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key === "Escape" && target.matches("main input")) $("main").focus();
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, input")) return;
  if (event.key === "Enter" && target.closest("a, button")) return;
  // On some layouts the row of digits needs Shift, and on others Shift and 7 is the slash.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const control = $(`[data-key~="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  // A key that is held down, or pressed early, must not decide a resource that nobody has seen.
  if (event.repeat || busy) return;
  if (control.matches("input")) control.focus();
  else control.click();
});

addEventListener("popstate", () => go(location.href, { remember: false }));
for (const dialog of document.querySelectorAll("dialog")) {
  // Otherwise the focus returns to the button that opened it, which would take the next Enter.
  dialog.addEventListener("close", () => $("main").focus({ preventScroll: true }));
}
localTimes();
watch();
