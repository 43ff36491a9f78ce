// What every page can do: rows in forms, menus, parts that refresh themselves.

// Shows this page's link where the navigation scrolls. scrollIntoView would move the Tab key's start.
const here = document.querySelector(".sidebar [aria-current]");
if (here) {
  here.closest("nav").scrollLeft = here.offsetLeft - innerWidth / 3;
  here.parentElement.scrollTop = here.offsetTop - here.parentElement.clientHeight;
}

const section = document.querySelector(".sections > nav [aria-current]");
if (section) section.parentElement.scrollLeft = section.offsetLeft - innerWidth / 2;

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
