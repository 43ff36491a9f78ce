// A form is sent once, and shows its progress while the answer takes long. See progress.py.

const PAUSE = 700;
const banner = document.getElementById("sending");
const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE));
const secure = location.protocol === "https:" ? "; secure" : "";
const setTicket = (ticket) => (document.cookie = `work=${ticket}; path=/; samesite=strict${secure}`);
let awaited = null;

function release() {
  awaited = null;
  banner.hidden = true;
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
}

async function follow(ticket) {
  const bar = banner.querySelector("progress");
  // A download leaves the page where it is. A redirect ends the work and takes it up again.
  for (let ended = 0; ended < 2; ) {
    await pause();
    const response = await fetch(`/progress/${ticket}`).catch(() => null);
    const work = response?.ok ? await response.json() : { state: "ended" };
    if (awaited !== ticket) return;
    ended = work.state === "ended" ? ended + 1 : 0;
    if (!ended) banner.hidden = false;
    if (work.share) bar.value = work.share;
    else if (work.state === "running") bar.removeAttribute("value");
  }
  release();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  release();
  form.ariaBusy = "true";
  awaited = crypto.getRandomValues(new Uint32Array(2)).join("");
  setTicket(awaited);
  follow(awaited);
});

// Escape and the browser's stop button break off an upload, of which the server never learns.
addEventListener("keydown", ({ key }) => key === "Escape" && release());
window.navigation?.addEventListener("navigateerror", release);
addEventListener("pageshow", release);
setTicket("");
