// Keeps the board fresh, and says so plainly when it cannot.
"use strict";

const REFRESH_MS = 2000;
// Past this age the data counts as stale, whatever the cause.
const STALE_MS = 8000;

const main = document.querySelector("main");
const banner = document.querySelector("#stale");
let updated = document.body.classList.contains("stale") ? null : Date.now();
let failure = banner.querySelector("span").textContent;
let shown = null;

function age(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

function showFreshness() {
  const stale = updated === null || failure !== "" || Date.now() - updated > STALE_MS;
  document.body.classList.toggle("stale", stale);
  banner.querySelector("strong").textContent =
    updated === null ? "NO DATA" : `STALE: not updated for ${age(Date.now() - updated)}`;
  banner.querySelector("span").textContent = failure;
  document.querySelector("#updated").textContent =
    updated === null ? "" : `Updated ${new Date(updated).toLocaleTimeString()}`;
}

async function refresh() {
  try {
    const response = await fetch(`${location.pathname}?body`, {
      signal: AbortSignal.timeout(STALE_MS),
    });
    const text = await response.text();
    failure = response.ok ? "" : text;
    if (response.ok) {
      // Replacing it needlessly would drop the reader's selection and tooltips.
      if (text !== shown) main.innerHTML = shown = text;
      updated = Date.now();
    }
  } catch {
    failure = "forewarn board does not answer; start it again.";
  }
  showFreshness();
  setTimeout(refresh, REFRESH_MS);
}

showFreshness();
setInterval(showFreshness, 1000);
setTimeout(refresh, REFRESH_MS);
