// A game in play. The server holds the game and its rules; this shows it, and sends what is clicked.

const byId = (id) => document.getElementById(id);
const table = new Table(document.querySelector(".table"), page.table);
let state = page.state;
let seconds = state.seconds;
let selected = null; // the first card of a pair
let hinted = null; // an action
let sent = Promise.resolve();

/** Words from the server, with the cards in them as chips. */
function say(words, refused = false) {
  const parts = words.split(/\b([A2-9TJQK][CSHD])\b/);
  byId("note").replaceChildren(...parts.map((part, index) => (index % 2 ? chip(part.replace("T", "10")) : part)));
  byId("note").classList.toggle("refused", refused);
}

function show() {
  const { position, over } = state;
  const focused = document.activeElement.closest(".table, #moves");
  const choices = position.choices.map((choice) => ({ ...choice, chosen: choice.action === hinted }));
  table.show({ ...position, choices });
  for (const [key, card] of table.cards) {
    const usable = choices.some(({ cards }) => cards.includes(key));
    card.role = usable ? "button" : "img";
    card.ariaPressed = usable ? String(key === selected) : null;
    usable ? (card.tabIndex = 0) : card.removeAttribute("tabindex");
    if (usable) card.ariaHidden = "false";
    card.classList.toggle("selected", key === selected);
    card.classList.toggle("partner", key !== selected && isMove([selected, key]));
  }
  table.element.classList.toggle("pairing", selected !== null);
  byId("moves").replaceChildren(...keyed(choices).map(moveButton));
  byId("score").textContent = position.score;
  byId("left").textContent = position.left;
  byId("pass").textContent = position.passes?.replace("pass ", "").replace(" of ", "/") ?? "";
  byId("pass").parentNode.hidden = !position.passes;
  document.querySelector("h1").textContent = state.heading;
  document.title = `${state.heading} · Kabal`;
  document.body.classList.toggle("won", state.won);
  document.body.classList.toggle("over", over);
  byId("ending").hidden = !over;
  byId("ending").firstElementChild.textContent = ending();
  byId("resign").disabled = over;
  if (page.practice) {
    byId("undo").disabled = byId("restart").disabled = !state.canUndo;
    byId("hint").disabled = byId("adviser").disabled = over;
  }
  showClock();
  // Whoever plays by the keyboard keeps a place to go on from.
  if (over) byId("ending").querySelector(".main").focus({ preventScroll: true });
  else if (focused && !focused.contains(document.activeElement)) {
    focused.querySelector("[tabindex], button")?.focus({ preventScroll: true });
  }
}

function ending() {
  if (state.won) return `You won, in ${state.moves} moves`;
  const left = `${state.position.left} card${state.position.left === 1 ? "" : "s"} to go`;
  return `${state.resigned ? "You gave up" : "No move is left"}, with ${left}`;
}

function showClock() {
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The legal moves, each with the key that makes it, as in the terminal. */
function keyed(choices) {
  let number = 0;
  return choices.map((choice) => ({ ...choice, key: choice.cards.length ? String(++number) : "D" }));
}

function moveButton(choice) {
  const button = make("button", choice.chosen ? "chosen" : "");
  button.append(make("kbd", "", choice.key.length === 1 ? choice.key : "·"), moveWords(choice, state.position));
  button.onclick = () => step("take", () => choice.cards);
  return button;
}

function isMove(keys) {
  return state.position.choices.some(({ cards }) => cards.length === keys.length && keys.every((key) => cards.includes(key)));
}

/** Steps are sent in turn, so a quick player loses none. `pick` gives the cards when its turn comes. */
function step(kind, pick = () => []) {
  sent = sent.then(async () => {
    const cards = pick();
    if (!cards) return show();
    const fields = [["do", kind], ["version", state.version], ["seconds", seconds], ...cards.map((key) => ["card", key])];
    const answer = await ask(page.step, { method: "POST", body: new URLSearchParams(fields) });
    if (answer.position) {
      if (answer.version !== state.version) hinted = null;
      state = answer;
      seconds = state.over ? state.seconds : Math.max(seconds, state.seconds);
    }
    selected = answer.selected ?? null;
    show();
    say(answer.note, answer.refused);
    if (answer.refused) cards.forEach((key) => shake(table.cards.get(key)));
  });
}

function shake(card) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  card.animate({ rotate: ["0deg", "-3deg", "3deg", "0deg"] }, 200);
}

/** The cards that a click on this one stands for. None is the draw, and null is no step at all. */
function cardsFor(key) {
  if (key === selected) {
    selected = null;
    say("");
    return null;
  }
  const usable = state.position.choices.some(({ cards }) => cards.includes(key));
  const { place, face } = spotOf(state.position, key);
  if (place === "stock" && !usable && (selected === null || !face)) return [];
  return selected === null || (usable && !isMove([selected, key])) ? [key] : [selected, key];
}

function press(element) {
  if (element?.matches(".card")) step("take", () => cardsFor(+element.dataset.key));
  else if (element) step("take");
}

async function hint() {
  if (!page.practice || byId("hint").disabled) return;
  const agent = byId("adviser").value;
  await sent;
  say(`${agent} is thinking…`);
  const asked = state.version;
  let answer;
  do answer = await ask(`${page.hint}&${new URLSearchParams({ agent })}`);
  while (answer.pending && state.version === asked);
  if (state.version !== asked) return;
  if (answer.version && answer.version !== asked) return location.reload();
  [hinted, selected] = [answer.action, null];
  show();
  say(answer.note, answer.refused);
}

function moveFocus(by) {
  const left = (card) => card.getBoundingClientRect().x;
  const cards = [...table.element.querySelectorAll(".card[tabindex]")].sort((a, b) => left(a) - left(b));
  const here = cards.indexOf(document.activeElement);
  cards.at(here < 0 ? Math.min(by, 0) : (here + by) % cards.length)?.focus();
}

const KEYS = {
  d: () => step("take"),
  u: () => step("undo"),
  h: hint,
  arrowleft: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  escape: () => selected !== null && press(table.cards.get(selected)),
};
for (const digit of "123456789") {
  KEYS[digit] = () => step("take", () => keyed(state.position.choices).find(({ key }) => key === digit)?.cards);
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const onCard = ["Enter", " "].includes(event.key) && event.target.matches(".card");
  const action = onCard ? () => press(event.target) : KEYS[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action(); // a held key would run through the stock
};

table.element.onclick = (event) => press(event.target.closest(".card, .pile.stock"));
byId("resign").onclick = () => (page.practice || confirm("Give up this hole? It is scored as it stands.")) && step("resign");
if (page.practice) {
  byId("undo").onclick = () => step("undo");
  byId("restart").onclick = () => confirm("Take back every move?") && step("restart");
  byId("hint").onclick = hint;
  byId("adviser").onchange = () => (byId("hint").focus(), hint());
}
setInterval(() => {
  if (!state.over && !document.hidden) seconds += 1;
  showClock();
}, 1000);
show();
say(state.over ? "" : state.note);
