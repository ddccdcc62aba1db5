// Controls that pick a scenario and a replication.

import { dropDown, textBox } from "../shell/controls.js";

const MOST_IN_MENU = 2000;

export const scenarioMenu = (scenarios, chosen, onChoose = (_name) => {}) =>
  scenarios.length > MOST_IN_MENU
    ? textBox(chosen, () => {}, { onchange: (event) => onChoose(event.target.value) })
    : dropDown(
        scenarios.map(({ name }) => name),
        chosen,
        onChoose,
      );

export function replicationIn(box) {
  const text = box.value.trim();
  if (!/^\d{1,9}$/.test(text)) throw new Error("A replication is a whole number, from 0.");
  return text;
}
