// Measuring text, and shortening it to fit.

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
let family = "";
let font = "";

/**
 * The default size is that of all text in charts.
 * @param {string} text
 */
export function textWidth(text, size = 12, weight = "normal") {
  family ||= getComputedStyle(document.documentElement).getPropertyValue("--font");
  const wanted = `${weight} ${size}px ${family}`;
  if (wanted !== font) ruler.font = font = wanted;
  return ruler.measureText(text).width;
}

/** @param {string[]} texts @returns {number} */
export const widest = (texts) => d3.max(texts, (text) => textWidth(text)) ?? 0;

/**
 * Cuts out the middle, since names mostly differ at their ends.
 * @param {string} text @param {number} width
 */
export function shortened(text, width) {
  const letters = [...text];
  for (let keep = Math.min(60, letters.length >> 1); textWidth(text) > width && keep > 0; --keep) {
    text = `${letters.slice(0, keep).join("")}…${letters.slice(-keep).join("")}`;
  }
  return text;
}

/**
 * The length of the start that the texts share, in whole words if it can be.
 * @param {string[]} texts
 */
function sharedStart([first, ...rest]) {
  let shared = "";
  for (const letter of first) {
    if (!rest.every((text) => text.startsWith(shared + letter))) break;
    shared += letter;
  }
  return shared.replace(/(?<=[\s,._[])[^\s,._[]{1,10}$/u, "").length;
}

/**
 * Shortens texts so that those that differ still do. Any that would look alike lose the start that
 * they share instead. If there is no room even for that, they are numbered.
 * @param {string[]} texts @param {number} width @returns {string[]}
 */
export function distinctLabels(texts, width) {
  const labels = texts.map((text) => shortened(text, width));
  const clashes = () => {
    const groups = new Map();
    for (const [i, label] of labels.entries()) {
      if (!groups.get(label)?.push(i)) groups.set(label, [i]);
    }
    return [...groups.values()].filter((group) => group.some((i) => texts[i] !== texts[group[0]]));
  };
  // Cutting may show that some of a group share a still longer start.
  for (let round = 0; round < 3; ++round) {
    for (const group of clashes()) {
      const cut = sharedStart(group.map((i) => texts[i]));
      for (const i of group) {
        const rest = [...texts[i].slice(cut)];
        labels[i] = `…${rest.join("")}`;
        for (
          let keep = Math.min(rest.length, 80);
          keep > 0 && textWidth(labels[i]) > width;
          --keep
        ) {
          labels[i] = `…${rest.slice(0, keep).join("")}…`;
        }
      }
    }
  }
  for (const i of clashes().flat()) labels[i] = `#${i + 1}`;
  return labels;
}

/**
 * Labels for evenly spaced levels: as many as fit, `pitch` apart.
 * @param {string[]} texts @param {number} pitch
 */
export function levelLabels(texts, pitch) {
  const every = Math.ceil((Math.min(widest(texts), 90) + 10) / pitch);
  const kept = texts.filter((_, place) => place % every === 0);
  return distinctLabels(kept, every * pitch - 6).map((text, i) => ({ text, place: i * every }));
}
