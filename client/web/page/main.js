// The web page. It signs in, restores the user's work, and shows the screen that the address names.

import { session } from "./api/session.js";
import { askScreen } from "./ask/ask_screen.js";
import { editScreen } from "./edit/edit_screen.js";
import { compareScreen } from "./keep/compare_screen.js";
import { experimentScreen } from "./keep/experiment_screen.js";
import { listScreen } from "./keep/list_screen.js";
import { replayScreen, trialReplayScreen } from "./keep/replay_screen.js";
import { emptyState, link, make } from "./shell/controls.js";
import { header } from "./shell/header.js";
import { noticeBoard, reportError } from "./shell/notices.js";
import { go, startRouter } from "./shell/router.js";
import { keepSignedIn, signIn } from "./shell/sign_in.js";
import { restoreTheme } from "./shell/theme.js";
import { startScreen } from "./start/start_screen.js";
import { acceptDrops } from "./work/intake.js";
import { openFile } from "./work/opening.js";
import { saveOnShortcut } from "./work/saving.js";
import { workspace } from "./work/workspace.js";

/** @typedef {import("./shell/router.js").Screen} Screen */

/** @type {Screen} */
const viewerScreen = () =>
  emptyState(
    "Your token can only view",
    "You can open, compare, replay and download experiments. To edit models and run them, ask " +
      "whoever runs this server for a token with the role “run”.",
    link("#/experiments", "See the experiments", ".btn.primary"),
  );

/** @type {Screen} */
const nothingOpenScreen = () =>
  emptyState(
    "No model is open",
    "Start from an example, a new model or your own files.",
    link("#/", "Start", ".btn.primary"),
  );

/** @type {(screen: Screen) => Screen} */
const forRunners = (screen) => (visit) => (session.canRun ? screen : viewerScreen)(visit);

/** @type {(screen: Screen) => Screen} */
const withModel = (screen) =>
  forRunners(async (visit) => {
    await workspace.refresh();
    return (workspace.spec ? screen : nothingOpenScreen)(visit);
  });

async function main() {
  addEventListener("unhandledrejection", (event) => reportError(event.reason));
  addEventListener("error", (event) => event.error && reportError(event.error));
  restoreTheme();
  document.body.append(noticeBoard);
  await signIn();
  keepSignedIn();

  const isHome = location.hash.length <= 2;
  if (session.canRun) {
    await workspace.restore();
    acceptDrops();
    saveOnShortcut();
    const { open } = session.about;
    if (open && location.hash === "") await openFile(open).catch(reportError);
  } else if (isHome) {
    go("#/experiments", { replaces: true });
  }

  const stage = make("main", { tabIndex: -1 });
  document.body.prepend(header(stage), stage);
  startRouter(stage, [
    [/^\/?$/, forRunners(startScreen)],
    [/^\/edit$/, withModel(editScreen)],
    [/^\/ask$/, withModel(askScreen)],
    [/^\/ask\/replay$/, withModel(trialReplayScreen)],
    [/^\/experiments$/, listScreen],
    [/^\/experiments\/(\w+)$/, experimentScreen],
    [/^\/experiments\/(\w+)\/replay$/, replayScreen],
    [/^\/experiments\/(\w+)\/compare\/(\w+)$/, compareScreen],
  ]);
}

main();
