// The printing on the cards, as SVG on a face 100 wide and 140 high. A face is named as "10H".

const SUIT_NAMES = { C: "clubs", S: "spades", H: "hearts", D: "diamonds" };
const UPSIDE_DOWN = 'transform="rotate(180 50 70)"';

// For each rank, the heights of the pips in each side column, and in the middle one.
const PIPS = {
  2: [[], [28, 112]],
  3: [[], [28, 70, 112]],
  4: [[28, 112], []],
  5: [[28, 112], [70]],
  6: [[28, 70, 112], []],
  7: [[28, 70, 112], [49]],
  8: [[28, 70, 112], [49, 91]],
  9: [[28, 56, 84, 112], [70]],
  10: [[28, 56, 84, 112], [42, 98]],
};

const COURT = {
  J: { hair: "M40 32h20l2 14q-12 3-24 0z", hat: "M37 33q1-11 15-10q11 1 12 7l-3 3z", tint: "currentColor" },
  Q: { hair: "M40 31h20q2 12 6 22H34q4-10 6-22z", hat: "M41 32l-2-9 6 4 5-8 5 8 6-4-2 9z", tint: "#d9a021" },
  K: { hair: "M39 31h22l2 16-13 4-13-4z", hat: "M39 32l-2-13 7 6 6-7 6 7 7-6-2 13z", tint: "#d9a021", beard: true },
};

function make(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function percent(chance, digits = 0) {
  return `${(100 * chance).toFixed(digits)}%`;
}

function pip(suit, x, y, size, upsideDown = false) {
  const scale = (upsideDown ? -size : size) / 100;
  return `<use href="#suit-${suit}" transform="translate(${x} ${y}) scale(${scale})"/>`;
}

function courtFigure({ index, suit }) {
  const { hair, hat, tint, beard } = COURT[index];
  const half = `
    <path d="M27 70q1-15 17-19h12q16 4 17 19z"/>
    <path d="M42 51h16l-3 19H45z" fill="#27478c"/>
    <path d="M41 52l3 18M59 52l-3 18" stroke="#e8b93c" stroke-width="2.5"/>
    <path d="${hair}" fill="${beard ? "#aab0bd" : "#b9792b"}"/>
    <ellipse cx="50" cy="39" rx="8" ry="10" fill="#fbdcb9"/>
    ${beard ? '<path d="M42 41q8 5 16 0q0 11-8 16q-8-5-8-16z" fill="#aab0bd"/>' : ""}
    <path d="M46.5 37.5v.6M53.5 37.5v.6M48.5 44.5q1.5 1 3 0" fill="none" stroke="#3b2b25"
          stroke-width="1.4" stroke-linecap="round"/>
    <path d="${hat}" fill="${tint}"/>`;
  return `<rect x="26" y="13" width="48" height="114" rx="3" fill="#f8efd8" stroke="#c9a653"/>
    ${half}<g ${UPSIDE_DOWN}>${half}</g>
    <circle cx="50" cy="70" r="8.5" fill="#fdfbf5" stroke="#e8b93c" stroke-width="1.5"/>
    ${pip(suit, 50, 70, 11)}`;
}

function centre(card) {
  if (card.index in COURT) return courtFigure(card);
  if (card.index === "A") return pip(card.suit, 50, 70, 46);
  const [sides, middle] = PIPS[card.index];
  const size = +card.index < 9 ? 20 : 18;
  const column = (x, heights) => heights.map((y) => pip(card.suit, x, y, size, y > 70)).join("");
  return column(35, sides) + column(50, middle) + column(65, sides);
}

function printing(card) {
  const squeezed = (width) =>
    card.index.length > 1 ? `textLength="${width}" lengthAdjust="spacingAndGlyphs"` : "";
  const corner = `<text x="14" y="24" font-size="27" text-anchor="middle" ${squeezed(21)}
    >${card.index}</text>${pip(card.suit, 14, 35, 13)}`;
  return `<g class="full-print">${corner}<g ${UPSIDE_DOWN}>${corner}</g>${centre(card)}</g>
    <g class="small-print">
      <text x="5" y="34" font-size="41" ${squeezed(42)}>${card.index}</text>
      ${pip(card.suit, 77, 20, 30)}<g class="emblem">${pip(card.suit, 50, 86, 58)}</g>
      <g class="fanned">${pip(card.suit, 23, 60, 31)}</g>
    </g>`;
}

function cardOf(face) {
  return { index: face.slice(0, -1), suit: face.at(-1), red: "HD".includes(face.at(-1)) };
}

function blankCard(key) {
  const element = make("div", "card");
  element.dataset.key = key;
  element.role = "img";
  element.innerHTML = '<svg class="face" viewBox="0 0 100 140"></svg><div class="back"></div><span class="badge"></span>';
  return element;
}

/** With no face, the card is blank again. */
function printFace(element, face) {
  if (face) element.dataset.card = face;
  else delete element.dataset.card;
  element.classList.toggle("red", face !== null && cardOf(face).red);
  element.firstChild.innerHTML = face ? printing(cardOf(face)) : "";
}

function spokenName(face) {
  const { index, suit } = cardOf(face);
  return `${index} of ${SUIT_NAMES[suit]}`;
}

/** A card's name, to stand in a line of text. */
function chip(face) {
  const { index, suit, red } = cardOf(face);
  const element = make("span", red ? "chip red" : "chip");
  element.innerHTML = `${index}<svg viewBox="-50 -50 100 100" role="img"
    aria-label="of ${SUIT_NAMES[suit]}">${pip(suit, 0, 0, 100)}</svg>`;
  return element;
}

