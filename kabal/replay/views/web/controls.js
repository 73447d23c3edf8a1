// The clock that all seats share, and the buttons and keys that drive it.

const MOVE_MS = 800;
const SLIDE_MS = 380;

const byId = (id) => document.getElementById(id);
const seats = replay.players.map((player) => new Seat(player, pauseAt));
const MISTAKES = seats.flatMap((seat) => seat.player.mistakes.map((at) => ({ seat, at }))).sort((a, b) => a.at - b.at);
let move = 0;
let timer = null;
let picked = null; // the seat that W acts on: the last that a jump went to

function lastMove() {
  return Math.max(...seats.map((seat) => seat.frames.length - 1));
}

function show(wanted) {
  const last = lastMove();
  move = Math.max(0, Math.min(last, wanted));
  document.body.style.setProperty("--slide", `${SLIDE_MS / Math.max(1, byId("speed").value)}ms`);
  for (const seat of seats) seat.show(move);
  Object.assign(byId("scrub"), { max: last, value: move });
  byId("counter").textContent = move < last ? `move ${move + 1} / ${last}` : "end"; // the one played next
  const flags = seats.flatMap((seat) => [
    ...seat.player.mistakes.map((at) => [at, "mistake"]),
    ...(seat.lost && !seat.mistakes.has(seat.parted) ? [[seat.parted, "turn"]] : []),
  ]);
  byId("marks").replaceChildren(...flags.map(([at, kind]) => Object.assign(make("i", kind), { style: `left: ${percent(at / last, 2)}` })));
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(tick, MOVE_MS / byId("speed").value) : null;
  byId("play").ariaPressed = String(playing);
}

function tick() {
  show(move + 1);
  if (move === lastMove()) setPlaying(false);
}

function pauseAt(wanted, seat = picked) {
  picked = seat;
  for (const each of seats) each.element.classList.toggle("picked", each === picked);
  setPlaying(false);
  show(wanted);
}

function playOrPause() {
  setPlaying(timer === null);
  if (timer !== null) move === lastMove() ? show(0) : tick();
}

function changeSpeed(steps) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + steps));
  setPlaying(timer !== null);
}

/** The seats that threw a win away, in the order in which they did. */
function losers() {
  return seats.filter((seat) => seat.winning).sort((a, b) => a.parted - b.parted);
}

function goToLoss() {
  const all = losers();
  const atLoss = all.includes(picked) && picked.parted === move;
  const seat = (atLoss ? all[all.indexOf(picked) + 1] : all.find((loser) => loser.parted >= move)) ?? all[0];
  seat?.jump(seat.parted);
}

/** To the next mistake of any player, or with a `step` of -1 the one before, round the game's ends. */
function goToMistake(step) {
  const order = step > 0 ? MISTAKES : MISTAKES.toReversed();
  const here = order.findIndex(({ seat, at }) => seat === picked && at === move);
  const ahead = here < 0 ? order.find(({ at }) => step * (at - move) >= 0) : order[here + 1];
  const { seat, at } = ahead ?? order[0] ?? {};
  seat?.jump(at);
}

/** The address may end in #move=19, or in #mistake for the first player's costliest. */
function goToAddress() {
  const [first] = seats;
  const worst = first.player.mistakes[0] ?? (first.lost ? first.parted : undefined);
  const at = location.hash === "#mistake" ? worst : location.hash.match(/^#move=(\d+)$/)?.[1] - 1;
  if (at >= 0) first.jump(at);
}

function toggleWinningLine() {
  const here = losers().find((loser) => loser.parted === move);
  (picked?.winning ? picked : (here ?? losers()[0]))?.toggleLine();
}

/** As few rows as the window allows, and those evenly filled: two and two, not three and one. */
function arrangeSeats() {
  const narrowest = Math.max(310, 42 * seats[0].table.across); // with the gap beside it
  const rows = Math.ceil(seats.length / Math.max(1, Math.floor((byId("seats").clientWidth - 20) / narrowest)));
  byId("seats").style.setProperty("--columns", Math.ceil(seats.length / rows));
}

const BUTTONS = {
  start: () => pauseAt(0),
  back: () => pauseAt(move - 1),
  play: playOrPause,
  forward: () => pauseAt(move + 1),
  end: () => pauseAt(lastMove()),
  "previous-mistake": () => goToMistake(-1),
  "next-mistake": () => goToMistake(1),
};

const KEYS = {
  home: BUTTONS.start,
  arrowleft: BUTTONS.back,
  " ": BUTTONS.play,
  arrowright: BUTTONS.forward,
  end: BUTTONS.end,
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
  m: ({ shiftKey }) => goToMistake(shiftKey ? -1 : 1),
  l: goToLoss,
  w: toggleWinningLine,
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
byId("scrub").oninput = () => pauseAt(+byId("scrub").value);
byId("speed").onchange = () => changeSpeed(0);
document.onkeydown = (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.matches("button, select")) return; // it presses that control
  event.preventDefault();
  action(event);
};
// A button that the pointer pressed does not keep the focus, so space still plays.
document.onclick = ({ detail, target }) => {
  if (detail) target.closest("button")?.blur();
};

for (const part of document.querySelectorAll(".for-mistakes")) part.hidden = MISTAKES.length === 0;
document.body.classList.toggle("alone", seats.length === 1);
if (replay.links) {
  document.querySelector("nav").hidden = false;
  for (const id of ["home", "download"]) byId(id).href = replay.links[id];
}
byId("seats").append(...seats.map((seat) => seat.element));
arrangeSeats();
window.onresize = arrangeSeats;
window.onhashchange = goToAddress;
show(0);
goToAddress();
