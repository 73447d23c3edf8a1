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
    this.seek = (move) => seek(move, this);
    this.remarks = new Map(player.remarks.map((remark) => [remark.at, remark]));
    this.played = this.frames = unpacked(player.frames);
    this.element = document.getElementById("seat").content.firstElementChild.cloneNode(true);
    this.element.classList.toggle("won", player.won);
    this.part("h2").textContent = player.name;
    this.part(".outcome").textContent = player.outcome;
    this.part(".pass").parentNode.hidden = this.played[0].passes === undefined;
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

  setUpChances() {
    const has = (key) => this.played.some((frame) => frame.choices.length && frame[key] !== undefined);
    this.part(".legend .estimate").hidden = !has("estimate");
    this.part(".legend .odds").hidden = !has("odds");
    this.part(".plot").hidden = !has("estimate") && !has("odds");
    this.part(".chances").hidden = this.part(".plot").hidden && !this.player.account;
    this.part(".account").textContent = this.player.account;
    // The chart stays under the pointer, so that it can be clicked again.
    this.chart = new Chart(this.part(".chart"), this.played, this.player.mistakes, (move) => {
      this.frames = this.played;
      this.seek(move);
    });
    for (const cause of ["mistake", "luck"]) this.part(`.causes .${cause}`).hidden = !this.part(`.chart .${cause}`);
  }

  setUpMistakes() {
    this.mistakes = new Map();
    for (const at of this.player.mistakes) {
      const { brief, cost, better } = this.remarks.get(at);
      const button = this.part(".mistakes ol").appendChild(make("li", "")).appendChild(make("button", ""));
      button.append(make("b", "", `Move ${at + 1}`), make("span", "words", brief));
      button.append(make("span", "cost", cost === undefined ? "unknown" : `−${(100 * cost).toFixed(1)}`));
      button.onclick = () => this.jump(at);
      this.mistakes.set(at, button);
      for (const choice of this.played[at].choices) choice.better = choice.action === better;
    }
    this.part(".mistakes").hidden = this.mistakes.size === 0;
    this.element.classList.toggle("reviewed", this.mistakes.size > 0);
  }

  setUpHindsight() {
    const { words = "", lost = false, parted = 0, frames = [] } = this.player.hindsight ?? {};
    this.lost = lost;
    this.parted = parted;
    this.winning = frames.length ? [...this.played.slice(0, parted), ...unpacked(frames)] : null;
    this.part(".hindsight").hidden = !words;
    this.part(".hindsight p").textContent = words;
    this.part(".go").hidden = !lost;
    this.part(".go").textContent = `Show move ${parted + 1}`;
    this.part(".go").onclick = () => this.jump(parted);
    this.part(".follow").hidden = !this.winning;
    this.part(".follow").onclick = this.part(".leave").onclick = () => this.toggleLine();
  }

  get following() {
    return this.frames === this.winning;
  }

  /** Swap between the game as played and the solver's win, at the position where they part. */
  toggleLine() {
    this.jump(this.parted, this.following ? this.played : this.winning);
    this.part(".felt").focus({ preventScroll: true }); // so that space plays the line
  }

  /** The table is scrolled to last, in case the window is too low for its name as well. */
  jump(move, frames = this.played) {
    this.frames = frames;
    this.seek(move);
    for (const part of [".nameplate", ".felt"]) this.part(part).scrollIntoView({ block: "nearest" });
  }

  show(wanted) {
    const move = Math.min(wanted, this.frames.length - 1);
    const frame = this.frames[move];
    const onLine = this.following && move >= this.parted;
    const remark = onLine ? undefined : this.remarks.get(move);
    this.table.show(frame);
    this.chart.show(onLine ? null : move);
    this.element.classList.toggle("following", onLine);
    this.part(".banner").dataset.verdict = remark?.verdict ?? "";
    this.part(".banner").textContent = this.banner(move, onLine, remark);
    this.part(".leave").hidden = !onLine;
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

  banner(move, onLine, remark) {
    const ended = move === this.frames.length - 1;
    if (onLine) return ended ? "Hindsight: the solver wins" : "Hindsight: the solver's winning line";
    const outcome = this.player.outcome.replace(/^./, (letter) => letter.toUpperCase());
    return [remark?.words, ended && outcome].filter(Boolean).join(" ");
  }
}

function choiceRow(choice, frame) {
  const { chosen, better, probability, odds } = choice;
  const row = make("li", chosen ? "chosen" : better ? "better" : "");
  row.append(moveWords(choice, frame));
  if (odds !== undefined) row.append(make("span", "odds", `wins ${percent(odds, 1)}`));
  if (probability !== undefined) {
    row.append(make("span", "probability", `picks ${percent(probability)}`));
    row.style.setProperty("--share", percent(probability));
  }
  return row;
}

