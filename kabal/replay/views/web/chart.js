// The win probability along a game: the agent's estimate, and the exact odds.

const PLOT = { left: 38, right: 298, top: 5, bottom: 95 };
const NOTICEABLE = 0.0005;

// All the players' charts have one scale, so that they can be compared by eye.
const HIGHEST = Math.max(
  ...replay.players.flatMap(({ frames }) => frames.flatMap((frame) => [frame.estimate ?? 0, frame.odds ?? 0])),
);
const CEILING = [0.1, 0.2, 0.5, 1].find((ceiling) => HIGHEST <= ceiling) ?? 1;

class Chart {
  constructor(svg, frames, mistakes, seek) {
    this.moves = Math.max(1, frames.length - 1);
    const grid = [0, CEILING / 2, CEILING].map(
      (chance) => `<path class="grid" d="M${this.point(0, chance)}H${PLOT.right}"/>
        <text x="${PLOT.left - 4}" y="${this.y(chance)}">${percent(chance)}</text>`,
    );
    const estimates = frames.flatMap((frame, move) =>
      frame.estimate === undefined ? [] : [this.point(move, frame.estimate)],
    );
    svg.innerHTML = [
      ...grid,
      estimates.length ? this.line("estimate", estimates) : "",
      ...this.oddsLines(frames),
      ...mistakes.map((move) => this.dot(move, frames[move].odds ?? frames[move].estimate ?? 0)),
      '<path class="cursor"/>',
    ].join("");
    this.cursor = svg.lastChild;
    svg.addEventListener("click", ({ clientX, clientY }) => {
      const { x } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      seek(Math.round(((x - PLOT.left) / (PLOT.right - PLOT.left)) * this.moves));
    });
  }

  /** A mistake is a drop before the move has been made, and luck is the slope that follows. */
  *oddsLines(frames) {
    for (const [move, frame] of frames.slice(0, -1).entries()) {
      const played = frame.choices.find((choice) => choice.chosen).odds;
      const next = frames[move + 1].odds;
      if ([frame.odds, played, next].includes(undefined)) continue;
      const kind = Math.abs(next - played) > NOTICEABLE ? "luck" : "odds";
      yield this.line(kind, [this.point(move, played), this.point(move + 1, next)]);
      if (frame.odds - played > NOTICEABLE) {
        yield this.line("mistake", [this.point(move, frame.odds), this.point(move, played)]);
      }
    }
  }

  line(kind, points) {
    return `<path class="${kind}" d="M${points.join("L")}"/>`;
  }

  /** A small mistake's drop is too short to see. */
  dot(move, chance) {
    return `<circle r="3" transform="translate(${this.point(move, chance)})"/>`;
  }

  y(chance) {
    return PLOT.bottom + (chance / CEILING) * (PLOT.top - PLOT.bottom);
  }

  point(move, chance) {
    return `${PLOT.left + (move / this.moves) * (PLOT.right - PLOT.left)} ${this.y(chance)}`;
  }

  /** Point at a move, or at none. */
  show(move) {
    this.cursor.setAttribute("d", move === null ? "" : `M${this.point(move, 0)}V${PLOT.top}`);
  }
}

