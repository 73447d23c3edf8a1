// The clock that all seats share, and the buttons and keys that drive it.

const MOVE_MS = 800;
const SLIDE_MS = 380;

const byId = (id) => document.getElementById(id);
const seats = replay.players.map((player) => new Seat(player, pauseAt));
let move = 0;
let timer = null;
let picked = null; // the seat that W acts on: the last that L or a click went to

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
  const marks = seats.filter((seat) => seat.lostAt !== null).map((seat) => {
    const flag = make("i", "");
    flag.style.left = percent(seat.parted / last, 2);
    return flag;
  });
  byId("marks").replaceChildren(...marks);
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
  seat?.leaveLine(seat.parted);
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
  action();
};

document.body.classList.toggle("alone", seats.length === 1);
if (replay.links) {
  document.querySelector("nav").hidden = false;
  for (const id of ["home", "download"]) byId(id).href = replay.links[id];
}
byId("seats").append(...seats.map((seat) => seat.element));
arrangeSeats();
window.onresize = arrangeSeats;
show(0);
