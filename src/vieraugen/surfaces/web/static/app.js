// What every page can do: rows in forms, parts that refresh themselves, forms that send once.

// Shows this page's link where the navigation scrolls. scrollIntoView would move the Tab key's start.
const here = document.querySelector(".sidebar [aria-current]");
if (here) {
  here.closest("nav").scrollLeft = here.offsetLeft - innerWidth / 3;
  here.parentElement.scrollTop = here.offsetTop - here.parentElement.clientHeight;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-row]")) {
    const list = target.closest("[data-rows]");
    const blank = list.querySelector(":scope > template");
    blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll("__row__", list.dataset.rows++));
    blank.previousElementSibling.querySelector("input:not([type=hidden]), textarea, select").focus();
  }
  if (target.matches("[data-remove-row]")) target.closest(".row").remove();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  // A download leaves the page where it is.
  setTimeout(() => (form.ariaBusy = null), 5000);
});

// An element with data-refresh is replaced by what that address returns, once a second.
async function refresh() {
  for (const element of document.querySelectorAll("[data-refresh]")) {
    const response = await fetch(element.dataset.refresh).catch(() => null);
    const html = response?.ok ? await response.text() : element.shown;
    if (html === element.shown) continue;
    const fresh = document.createRange().createContextualFragment(html);
    if (fresh.firstElementChild) fresh.firstElementChild.shown = html;
    element.replaceWith(fresh);
  }
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 1000);
