// Keeps a page of the board fresh, and says so plainly when it cannot.
"use strict";

const REFRESH_MS = 2000;
// Past this age the data counts as stale, whatever the cause.
const STALE_MS = 8000;
// Longer than the board waits for the server, so that a silent server is not blamed on the board.
const TIMEOUT_MS = 1000 * document.body.dataset.timeout + STALE_MS;
// A board that nobody has touched for a while turns its own pages.
const TURN_MS = 15000;
const IDLE_MS = 60000;
// The tiles' type sizes, in pixels.
const SMALLEST_TYPE = 14;
const LARGEST_TYPE = 36;

const main = document.querySelector("main");
const banner = document.querySelector("#stale");
const search = document.querySelector("nav input");
let failure = banner.querySelector("span").textContent;
let updated = failure ? null : Date.now();
let touched = Date.now();
let newestRequest = 0;
let typeSize = LARGEST_TYPE;
let timer;

// Makes an element like a fresh one. Whatever stays keeps its focus, its scroll position and any
// click that is under way. Children are matched by ID, or else in order.
function update(element, fresh) {
  for (const name of element.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  const key = (node) => node.id || node.nodeName;
  const unmatched = [...element.childNodes];
  const children = [...fresh.childNodes].map((wanted) => {
    const index = unmatched.findIndex((node) => key(node) === key(wanted));
    if (index < 0) return wanted;
    const [node] = unmatched.splice(index, 1);
    if (node.isEqualNode(wanted)) return node;
    if (node instanceof Element) update(node, wanted);
    else node.data = wanted.data;
    return node;
  });
  for (const node of unmatched) node.remove();
  children.forEach((node, index) => {
    const present = element.childNodes[index] ?? null;
    if (node !== present) element.insertBefore(node, present);
  });
}

const overflows = () => document.documentElement.scrollHeight > innerHeight;
const tileCount = () => main.querySelectorAll(".tile").length;

// Gives the tiles the largest type at which they all fit on the screen.
function fit() {
  if (tileCount() === 0) return;
  for (typeSize = LARGEST_TYPE; ; --typeSize) {
    document.body.style.setProperty("--tile-type", `${typeSize}px`);
    if (typeSize === SMALLEST_TYPE || !overflows()) return;
  }
}

function show(page) {
  const focused = document.activeElement;
  const countBefore = tileCount();
  document.title = page.title;
  update(main, page.querySelector("main"));
  // A tile that moved has lost the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (tileCount() !== countBefore || (typeSize > SMALLEST_TYPE && overflows())) fit();
}

function age(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

function showFreshness() {
  const stale = failure !== "" || Date.now() - updated > STALE_MS;
  document.body.classList.toggle("stale", stale);
  banner.querySelector("strong").textContent =
    updated === null ? "NO DATA" : `STALE: not updated for ${age(Date.now() - updated)}`;
  banner.querySelector("span").textContent = failure;
  document.querySelector("#updated").textContent =
    updated === null ? "" : `Updated ${new Date(updated).toISOString().slice(11, 19)} UTC`;
}

async function fetchPage() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function refresh() {
  clearTimeout(timer);
  const request = ++newestRequest;
  const page = await fetchPage().catch(() => null);
  if (request !== newestRequest) return;
  timer = setTimeout(refresh, REFRESH_MS);
  failure =
    page?.querySelector("#stale span")?.textContent ??
    "The board's program does not answer. Start it again on this machine.";
  if (failure === "") updated = Date.now();
  showFreshness();
  if (failure === "") show(page);
}

// The address holds the filter and the page, so a display can be set up with it.
function go(address) {
  history.replaceState(null, "", address);
  refresh();
}

function turnPage() {
  if (Date.now() - touched < IDLE_MS) return;
  if (Math.ceil(scrollY + innerHeight) < document.documentElement.scrollHeight) {
    scrollBy(0, 0.8 * innerHeight);
    return;
  }
  scrollTo(0, 0);
  fit();
  const next = document.querySelector("#next");
  if (next) go(next.href);
}

if (search) {
  search.addEventListener("input", () => {
    const address = new URL(location);
    address.searchParams.set("name", search.value);
    address.searchParams.delete("page");
    go(address);
  });
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => (touched = Date.now()));
  }
  addEventListener("resize", fit);
  setInterval(turnPage, TURN_MS);
}
showFreshness();
fit();
setInterval(showFreshness, 1000);
timer = setTimeout(refresh, REFRESH_MS);
