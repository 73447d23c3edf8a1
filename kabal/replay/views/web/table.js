// One table: its piles and its cards, put where a frame says. It needs cards.js and table.css.

/** The draw's label stands left of the stock, so a narrow table is given room for it. */
function marginOf({ piles }) {
  return Math.max(0, ...piles.map(({ place, x }) => (place === "stock" ? 1.1 - x : 0)));
}

function spotOf(frame, key) {
  const [place, x, y, layer, covered, face] = frame.spots[key];
  return { place, x, y, layer, covered: covered === 1, face };
}

/** A legal move, with its cards as chips. Their places follow where another move has their twins. */
function moveWords({ words, cards }, frame) {
  const [verb, ...rest] = words.split(" ");
  const element = make("span", "words", cards.length ? verb : words);
  element.append(...cards.map((key) => chip(spotOf(frame, key).face)));
  const places = rest.slice(cards.length).join(" ");
  if (cards.length && places) element.append(" ", make("small", "places", places));
  return element;
}

/** Mark a card or a pile with the legal moves that use it, and say how likely they are picked. */
function mark(element, choices) {
  element.classList.toggle("legal", choices.length > 0);
  element.classList.toggle("chosen", choices.some((choice) => choice.chosen));
  element.classList.toggle("better", choices.some((choice) => choice.better));
  if (choices[0]?.probability === undefined) return "";
  return `picks ${percent(choices.reduce((sum, choice) => sum + choice.probability, 0))}`;
}

/** A moving card is above the others until it arrives. A slide may be cut short, or never start. */
async function settle(card) {
  while (card.getAnimations().length) {
    await Promise.allSettled(card.getAnimations().map((slide) => slide.finished));
  }
  card.classList.remove("moving");
}

class Table {
  /** `layout` and the frames are table.py's JSON. */
  constructor(element, layout) {
    this.element = element;
    this.layout = layout;
    this.margin = marginOf(layout);
    this.across = layout.width + 2 * this.margin;
    element.classList.toggle("cramped", layout.piles.some(({ place, x }) => place === "stock" && x < 1.6));
    element.style.setProperty("--across", this.across);
    element.style.setProperty("--down", layout.height);
    this.piles = layout.piles.map((pile) => {
      const outline = make("div", `pile ${pile.place}`);
      outline.append(make("span", "label"), make("span", "draw"));
      this.put(outline, pile);
      return outline;
    });
    this.numbers = layout.diagonals.map((_, index) => make("span", "diagonal", index + 1));
    this.cards = new Map();
    element.replaceChildren(...this.piles, ...this.numbers);
    element.parentNode.querySelector(".revealed")?.remove();
  }

  put(element, { x, y }) {
    element.style.setProperty("--x", x + this.margin);
    element.style.setProperty("--y", y);
  }

  show(frame) {
    // The cards slide from the last frame, but the deal itself is just there.
    this.element.classList.toggle("sliding", this.frame !== undefined);
    if (frame === this.frame) return;
    const draws = frame.choices.filter((choice) => choice.cards.length === 0);
    const spots = Object.keys(frame.spots).map((key) => ({ key: +key, ...spotOf(frame, key) }));
    const tops = new Map(spots.sort((a, b) => a.layer - b.layer || a.key - b.key).map((spot) => [`${spot.x},${spot.y}`, spot]));
    const inView = new Set(tops.values());
    for (const spot of spots) this.showCard(spot, frame, inView.has(spot), draws);
    this.layout.piles.forEach(({ place }, index) => {
      const [label, draw] = this.piles[index].children;
      label.replaceChildren(make("b", "", place), ` (${frame.sizes[index]})`);
      const share = mark(this.piles[index], place === "stock" ? draws : []);
      draw.textContent = `${draws[0]?.words ?? ""}\n${share}`.trim();
    });
    // A diagonal's number stands under its lowest card.
    this.layout.diagonals.forEach((places, index) => {
      const lowest = places.map((place) => tops.get(`${place}`)).findLast(Boolean);
      this.numbers[index].hidden = !lowest;
      if (lowest) this.put(this.numbers[index], lowest);
    });
    this.showStock(frame);
    this.frame = frame;
    this.element.querySelectorAll(".moving").forEach(settle);
  }

  showCard(spot, frame, inView, draws) {
    const { key, place, face } = spot;
    if (!this.cards.has(key)) this.cards.set(key, this.element.appendChild(blankCard(key)));
    const element = this.cards.get(key);
    // A removed card is still seen on its way to the pile.
    if (face !== (element.dataset.card ?? null) && place !== "removed") printFace(element, face);
    this.put(element, spot);
    element.style.setProperty("--layer", spot.layer);
    element.classList.toggle("up", face !== null);
    element.classList.toggle("covered", spot.covered);
    element.classList.toggle("buried", !inView);
    element.classList.toggle("moving", (element.dataset.place ?? place) !== place);
    element.dataset.place = place;
    element.ariaHidden = String(!(face && inView));
    element.ariaLabel = `${face ? spokenName(face) : "face down"}, ${place}`;
    const drawn = place === "stock" && inView && !face;
    const share = mark(element, drawn ? draws : frame.choices.filter((choice) => choice.cards.includes(key)));
    element.lastChild.textContent = drawn ? "" : share;
  }

  /** Where the rules show the stock. Cards that have been drawn keep their room. */
  showStock({ revealed = [] }) {
    this.longestStock = Math.max(this.longestStock ?? 0, revealed.length);
    if (!this.longestStock) return;
    this.stock ??= this.element.insertAdjacentElement("afterend", make("p", "revealed"));
    const gaps = Array.from({ length: this.longestStock - revealed.length }, () => make("span", "chip gap", "–"));
    this.stock.replaceChildren("Stock, from its top:", ...revealed.map(chip), ...gaps);
  }
}
