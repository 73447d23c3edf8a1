// One player: a table, and the panel that says what is going on.

class Seat {
  /** `seek(move)` moves every seat, since they share one clock. */
  constructor(player, seek) {
    this.player = player;
    this.seek = seek;
    this.played = this.frames = unpacked(player.frames);
    this.element = document.getElementById("seat").content.firstElementChild.cloneNode(true);
    this.element.classList.toggle("won", player.won);
    this.part("h2").textContent = player.name;
    this.part(".outcome").textContent = player.outcome;
    this.table = new Table(this.part(".table"));
    this.setUpChances();
    this.setUpHindsight();
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  setUpChances() {
    const { estimate, odds, passes } = this.played[0];
    this.part(".pass").parentNode.hidden = passes === undefined;
    this.part(".chances").hidden = estimate === undefined && odds === undefined;
    this.part(".legend .estimate").hidden = estimate === undefined;
    this.part(".legend .odds").hidden = this.part(".causes").hidden = odds === undefined;
    this.part(".account").textContent = this.player.account ?? "";
    this.chart = new Chart(this.part(".chart"), this.played, (move) => this.leaveLine(move));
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
    this.part(".moves").hidden = frame.choices.length === 0;
    this.part(".moves ol").replaceChildren(...frame.choices.map(choiceRow));
    this.part(".revealed").hidden = this.played[0].revealed === undefined;
    this.part(".revealed").replaceChildren("Stock, from its top:", ...(frame.revealed ?? []).map(chip));
  }

  banner(move, onLine, turning) {
    const ended = move === this.frames.length - 1;
    if (onLine) return ended ? "Hindsight: the solver wins" : "Hindsight: the solver's winning line";
    if (turning) return `Hindsight: move ${this.lostAt}, played next, loses`;
    return ended ? this.player.outcome.replace(/^./, (letter) => letter.toUpperCase()) : "";
  }
}

function choiceRow({ words, cards, chosen, probability, odds }) {
  const row = make("li", chosen ? "chosen" : "");
  const verb = cards.length ? words.split(" ")[0] : words;
  row.appendChild(make("span", "words", verb)).append(...cards.map(chip));
  if (odds !== undefined) row.append(make("span", "odds", `wins ${percent(odds, 1)}`));
  if (probability !== undefined) {
    row.append(make("span", "probability", percent(probability)));
    row.style.setProperty("--share", percent(probability));
  }
  return row;
}

