// Tells a page what colleagues have changed, whichever server process they reached.

const PAUSE = 1500;

// Calls `update` with the newer copy of the element that has data-live.
export function watch(element, update) {
  async function look() {
    const stamp = await fetch("/inbox/stamp");
    if (!stamp.ok || (await stamp.text()) === element.dataset.stamp) return;
    const response = await fetch(element.dataset.live);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(element.id);
    if (!fresh) return;
    element.dataset.stamp = fresh.dataset.stamp;
    const inboxLink = '.sidebar nav a[href="/"]';
    document.querySelector(inboxLink).replaceChildren(...page.querySelector(inboxLink).childNodes);
    update(fresh);
  }
  async function keepLooking() {
    // Without a connection, the next look makes up for this one.
    if (!document.hidden) await look().catch(() => null);
    setTimeout(keepLooking, PAUSE);
  }
  setTimeout(keepLooking, PAUSE);
}
