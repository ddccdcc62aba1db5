// The screen for asking a question of the open model.

import { editAddress } from "../edit/problem_list.js";
import { callout, card, element, fill, heading, link, named, redraw } from "../shell/controls.js";
import { navigation, showAgain } from "../shell/router.js";
import { latestOnly } from "../shell/timing.js";
import { nameOf } from "../work/paths.js";
import { saveButton } from "../work/saving.js";
import { workspace } from "../work/workspace.js";
import { describe } from "./description.js";
import { launcher } from "./launcher.js";
import { ParametersForm } from "./parameters_form.js";
import { Preview } from "./preview.js";
import { settingsForm } from "./settings_form.js";
import { specListing } from "./spec_listing.js";
import { StudyForm } from "./study_form.js";

const CHECK_AFTER_MS = 300;

/** The form cannot edit a file that it cannot parse, though the server may still be able to run it. */
function unreadableScreen(spec, top, signal) {
  const { node, verify, show } = launcher(spec, signal);
  latestOnly((checking) => verify(checking).then(show), signal)();
  workspace.onChange(showAgain, signal);
  const editor = link(editAddress(spec.path), "Open it in the editor");
  return [
    top,
    element(
      "div.stack",
      callout(".warning", "The form cannot read this spec. ", editor, "."),
      node,
    ),
  ];
}

/** @type {import("../shell/router.js").Screen} */
export async function askScreen({ signal }) {
  const spec = /** @type {NonNullable<typeof workspace.spec>} */ (workspace.spec);
  const title = element("span", named(spec.title));
  // A spec's opening comment usually says what it asks, unless it only names the file.
  const comment = /^(#.*\n)*/.exec(spec.text)?.[0].replace(/^#\s*/gm, "") ?? "";
  const question = comment.trim() === nameOf(spec.path) ? "" : comment;
  const top = heading(
    title,
    question,
    saveButton(signal),
    link("#/edit", "Edit the model", ".btn"),
  );
  if (!spec.tree) return unreadableScreen(spec, top, signal);

  const preview = new Preview(spec, signal);
  preview.update(true);
  const launch = launcher(spec, signal);
  const settings = element("div.stack.tight");
  const study = new StudyForm(spec, () => preview.leading);
  let description;
  let isAfresh = true;
  const showSettings = () =>
    redraw(settings, settingsForm({ spec, description, draw: showSettings }));
  const showForm = async (checking) => {
    const described = await describe(spec, description, checking);
    checking.throwIfAborted();
    description = described;
    parameters.show(description, isAfresh);
    study.show(description, isAfresh);
    if (isAfresh) showSettings();
    isAfresh = false;
  };
  const refresh = latestOnly(
    (checking) => Promise.all([showForm(checking), launch.verify(checking)]).then(launch.show),
    signal,
  );
  const redescribe = () => {
    isAfresh = true;
    return refresh();
  };
  const parameters = new ParametersForm(spec, redescribe, signal);

  workspace.onChange((isExternal) => {
    if (!spec.tree) return showAgain();
    fill(title, named(spec.title));
    preview.update(isExternal);
    return isExternal ? redescribe() : refresh(CHECK_AFTER_MS);
  }, signal);
  await refresh();
  // An error can be tied to its control only once that is on the page.
  navigation.addEventListener("shown", launch.show, { once: true, signal });

  return [
    top,
    element(
      "div.ask",
      element(
        "div.stack.main-column",
        card("Parameters", parameters.node),
        card("Question", study.node),
        card("Settings", settings),
      ),
      element(
        "div.stack.side-column",
        element(
          "section.card.quick",
          element(
            "div.row.spread",
            element("h2", "Quick estimate"),
            link("#/ask/replay", "Watch it move"),
          ),
          preview.node,
        ),
        launch.node,
        specListing(spec, signal),
      ),
    ),
  ];
}
