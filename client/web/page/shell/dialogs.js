// Modal questions. The browser's <dialog> keeps the focus inside, and gives it back.

import { action, callout, element, field, fill, make, newId, textBox } from "./controls.js";
import { messageOf } from "./notices.js";

/**
 * @typedef {object} Answer A button. If `act` fails, the dialog stays open and shows why.
 * @property {string} label
 * @property {() => any} [act]
 * @property {string} [classes]
 */

/**
 * @param {Answer[]} answers Enter gives the first.
 * @returns {Promise<boolean>} Whether an answer was given.
 */
export function showDialog(title, content, answers, dismissal = "Cancel") {
  const id = newId();
  const fault = make("div", { role: "alert" });
  const buttons = answers.map(({ label, act, classes = ".primary" }) =>
    action(
      label,
      async () => {
        try {
          await act?.();
          dialog.close("answered");
        } catch (error) {
          fill(fault, callout(".bad", messageOf(error)));
        }
      },
      classes,
    ),
  );
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    buttons[0]?.click();
  };
  const dialog = make(
    "dialog.dialog",
    { "aria-labelledby": id, onkeydown },
    make("h2", { id }, title),
    element("div.stack", content, fault),
    element("div.row.end", dismissal && action(dismissal, () => dialog.close()), buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "answered");
    };
  });
}

/** Asks before something that cannot be undone. */
export const confirmLoss = (title, text, label, act) =>
  showDialog(title, element("p", text), [{ label, act, classes: ".danger" }]);

/** Asks for one line, and passes it to `act`. */
export function askForText(title, label, help, answer, act) {
  const box = textBox("", () => {});
  const check = () => {
    if (!box.value.trim()) throw new Error(`${label} is empty.`);
    return act(box.value.trim());
  };
  return showDialog(title, field(label, box, help), [{ label: answer, act: check }]);
}
