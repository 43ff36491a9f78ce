// A card is never swapped while a person reads it: they would approve what they have not seen.

import { watch } from "./live.js";

const shown = document.getElementById("trail");
watch(shown, (fresh) => {
  if (fresh.dataset.version !== shown.dataset.version) document.getElementById("outdated").hidden = false;
  shown.replaceChildren(...fresh.childNodes);
});
