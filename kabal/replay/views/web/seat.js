// One player: a table, and the panel that says what is going on.

/** A frame lists only the cards that changed. Give each one the spots of all of them. */
function unpacked(frames) {
  let spots = {};
  return frames.map((frame) => ({ ...frame, spots: (spots = { ...spots, ...frame.spots }) }));
}

class Seat {
  /** `seek(move, seat)` moves every seat, since they share one clock, at this one's request. */
  constructor(player, seek) {
    this.player = player;
    this.seek = (move) => {
      seek(move, this);
      this.bringIntoView();
    };
    this.played = this.frames = unpacked(player.frames);
    this.element = document.getElementById("seat").content.firstElementChild.cloneNode(true);
    this.element.classList.toggle("won", player.won);
    this.part("h2").textContent = player.name;
    this.part(".outcome").textContent = player.outcome;
    this.table = new Table(this.part(".table"), replay.table);
    if (replay.links) Object.assign(this.part(".play-on"), { hidden: false, action: replay.links.play_on });
    this.setUpChances();
    this.setUpMistakes();
    this.setUpHindsight();
    // The list keeps one height throughout, so that nothing below it jumps.
    const longest = Math.max(...(this.winning ?? []).concat(this.played).map((frame) => frame.choices.length));
    this.part(".moves").style.setProperty("--rows", longest);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** The table comes last, in case the window is too low for both. */
  bringIntoView() {
    if (replay.players.length > 1) this.part(".nameplate").scrollIntoView({ block: "nearest" });
    this.part(".felt").scrollIntoView({ block: "nearest" });
  }

  setUpChances() {
    const { estimate, odds, passes } = this.played[0];
    this.part(".pass").parentNode.hidden = passes === undefined;
    this.part(".chances").hidden = estimate === undefined && odds === undefined;
    this.part(".legend .estimate").hidden = estimate === undefined;
    this.part(".legend .odds").hidden = this.part(".causes").hidden = odds === undefined;
    const { words = "", mistakes = [] } = this.player.account ?? {};
    this.part(".account").textContent = words;
    this.chart = new Chart(this.part(".chart"), this.played, mistakes, (move) => this.leaveLine(move));
  }

  setUpMistakes() {
    this.mistakes = new Map();
    for (const { move, cost, words } of this.player.account?.mistakes ?? []) {
      const button = this.part(".mistakes ol").appendChild(make("li", "")).appendChild(make("button", ""));
      button.append(make("b", "", `Move ${move}`), make("span", "words", words));
      button.append(make("span", "cost", `−${(100 * cost).toFixed(1)}`));
      button.onclick = () => this.leaveLine(move - 1);
      this.mistakes.set(move - 1, button);
    }
    this.part(".mistakes").hidden = this.mistakes.size === 0;
    this.element.classList.toggle("reviewed", this.mistakes.size > 0);
  }

  setUpHindsight() {
    const { words = "", lostAt = null, parted = 0, frames = [] } = this.player.hindsight ?? {};
    this.lostAt = lostAt;
    this.parted = parted;
    this.winning = frames.length ? [...this.played.slice(0, parted), ...unpacked(frames)] : null;
    this.part(".hindsight").hidden = !words;
    this.part(".hindsight p").textContent = words;
    this.part(".go").hidden = lostAt === null;
    this.part(".go").textContent = `Show move ${lostAt}`;
    this.part(".go").onclick = () => this.leaveLine(parted);
    this.part(".follow").hidden = !this.winning;
    this.part(".follow").onclick = () => this.toggleLine();
  }

  get following() {
    return this.frames === this.winning;
  }

  /** Swap between the game as played and the solver's win, at the position where they part. */
  toggleLine() {
    this.frames = this.following ? this.played : this.winning;
    this.seek(this.parted);
  }

  leaveLine(move) {
    this.frames = this.played;
    this.seek(move);
  }

  show(wanted) {
    const move = Math.min(wanted, this.frames.length - 1);
    const frame = this.frames[move];
    const onLine = this.following && move >= this.parted;
    const turning = !this.following && move + 1 === this.lostAt;
    this.table.show(frame);
    this.chart.show(onLine ? null : move);
    this.element.classList.toggle("following", onLine);
    this.element.classList.toggle("turning", turning);
    this.part(".banner").textContent = this.banner(move, onLine, turning);
    this.part(".follow").ariaPressed = String(this.following);
    this.part(".follow").textContent = this.following ? "Back to the game" : "Follow the winning line";
    this.part(".score").textContent = frame.score;
    this.part(".left").textContent = frame.left;
    this.part(".pass").textContent = frame.passes?.replace("pass ", "") ?? "";
    this.part(".estimate b").textContent = frame.estimate === undefined ? "–" : percent(frame.estimate);
    this.part(".odds b").textContent = frame.odds === undefined ? "–" : percent(frame.odds, 1);
    for (const [at, button] of this.mistakes) button.ariaCurrent = String(at === move && !onLine);
    this.showMoves(frame);
    const made = this.frames.slice(0, move).map(({ choices }) => choices.find((choice) => choice.chosen).action);
    this.part(".play-on input").value = made.join();
    this.part(".play-on button").disabled = frame.choices.length === 0;
  }

  showMoves(frame) {
    const list = this.part(".moves ol");
    list.replaceChildren(...frame.choices.map((choice) => choiceRow(choice, frame)));
    const played = list.querySelector(".chosen");
    // Unlike scrollIntoView, this leaves the page itself where it is.
    list.scrollTop = played ? played.offsetTop + played.offsetHeight - list.clientHeight : 0;
  }

  banner(move, onLine, turning) {
    const ended = move === this.frames.length - 1;
    if (onLine) return ended ? "Hindsight: the solver wins" : "Hindsight: the solver's winning line";
    const verdict = this.player.hindsight?.proved ? "loses" : "may lose";
    if (turning) return `Hindsight: move ${this.lostAt}, played next, ${verdict}`;
    return ended ? this.player.outcome.replace(/^./, (letter) => letter.toUpperCase()) : "";
  }
}

function choiceRow(choice, frame) {
  const { chosen, probability, odds } = choice;
  const row = make("li", chosen ? "chosen" : "");
  row.append(moveWords(choice, frame));
  if (odds !== undefined) row.append(make("span", "odds", `wins ${percent(odds, 1)}`));
  if (probability !== undefined) {
    row.append(make("span", "probability", `picks ${percent(probability)}`));
    row.style.setProperty("--share", percent(probability));
  }
  return row;
}

