// Sends requests and follows runs. All markup comes from the server; a model's words are set as text.

const composer = document.querySelector("#composer");
const turns = document.querySelector("#turns");
const problem = document.querySelector("#chat-problem");
const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf]").content };

function showEnd() {
  turns.scrollTop = turns.scrollHeight;
}

async function refreshPanel() {
  const response = await fetch(`${composer.action}/panel`);
  if (response.ok) document.querySelector("#panel").innerHTML = await response.text();
}

function follow(turn) {
  const answer = turn.querySelector(".answer");
  const source = new EventSource(`/runs/${turn.dataset.run}/events`);
  let prose = null;
  let statuses = Promise.resolve();
  const handlers = {
    // Each status stays long enough to be read, even where its step took no time.
    status(text) {
      statuses = statuses.then(() => {
        turn.querySelector("[role=status]").textContent = text;
        return new Promise((next) => setTimeout(next, 500));
      });
    },
    text(piece) {
      prose ??= answer.appendChild(Object.assign(document.createElement("p"), { className: "prose" }));
      prose.append(piece);
    },
    block(html) {
      prose?.remove();
      prose = null;
      answer.insertAdjacentHTML("beforeend", html);
    },
    proposal: refreshPanel,
    end(html) {
      source.close();
      turn.outerHTML = html;
    },
  };
  for (const [kind, handle] of Object.entries(handlers)) {
    source.addEventListener(kind, ({ data }) => {
      handle(JSON.parse(data));
      showEnd();
    });
  }
}

async function send(text) {
  const body = new URLSearchParams({ text });
  const response = await fetch(composer.action, { method: "POST", headers, body }).catch(() => null);
  problem.hidden = Boolean(response?.ok);
  if (!response?.ok) {
    const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
    problem.textContent = page.querySelector(".notice.error")?.textContent ?? problem.dataset.offline;
    composer.text.value ||= text;
    return;
  }
  document.querySelector("#welcome")?.remove();
  turns.insertAdjacentHTML("beforeend", await response.text());
  follow(turns.lastElementChild);
  showEnd();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = composer.text.value.trim();
  composer.text.value = "";
  sessionStorage.removeItem(composer.action);
  if (text) send(text);
});

composer.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    composer.requestSubmit();
  }
});

composer.text.addEventListener("input", () => sessionStorage.setItem(composer.action, composer.text.value));

turns.addEventListener("click", ({ target }) => {
  if (target.matches("[data-say]")) send(target.dataset.say);
  if (target.matches("[data-stop]")) {
    fetch(`/runs/${target.closest("[data-run]").dataset.run}/stop`, { method: "POST", headers });
  }
});

composer.text.value ||= sessionStorage.getItem(composer.action) ?? "";
document.querySelectorAll("[data-run]").forEach(follow);
showEnd();
