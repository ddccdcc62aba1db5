// The bar at the top of every screen.

import { session } from "../api/session.js";
import { action, element, link, make, named } from "./controls.js";
import { showDialog } from "./dialogs.js";
import { navigation } from "./router.js";
import { themeButton } from "./theme.js";

const ROLES = {
  view: "You can open, compare, replay and download experiments, but not run or change them.",
  run: "You can run experiments, and cancel, extend or delete your own.",
  admin: "You can run experiments, and cancel, extend or delete anyone's.",
};

function showAccount() {
  const { name, role, version, folder } = session.about;
  const signOut = () => {
    session.forget();
    location.reload();
  };
  const content = [
    session.hasFolder
      ? element("p", "Files are saved in the folder ", element("b", named(folder)), ".")
      : element("p", "Signed in as ", element("b", named(name || "admin")), ". ", ROLES[role]),
    element(
      "p.muted",
      `manyrun ${version}. `,
      make("a", { href: "licences.txt", target: "_blank" }, "Licences"),
    ),
  ];
  const answers = session.hasFolder ? [] : [{ label: "Sign out", act: signOut }];
  showDialog("About this page", content, answers, "Close");
}

export function header(stage) {
  const { name, folder } = session.about;
  const tabs = [
    ...(session.canRun ? [link("#/", "Start"), link("#/edit", "Edit"), link("#/ask", "Ask")] : []),
    link("#/experiments", "Experiments"),
  ];
  navigation.addEventListener("shown", () => {
    const here = `#/${location.hash.split(/[/?]/)[1] ?? ""}`;
    for (const tab of tabs) tab.setAttribute("aria-current", tab.hash === here ? "page" : "false");
  });
  const who = session.hasFolder ? ["Folder: ", named(folder)] : named(name || "admin");
  return element(
    "header.top",
    action("Skip to the content", () => stage.focus(), ".skip"),
    element("span.brand", "manyrun"),
    make("nav", { "aria-label": "Screens" }, tabs),
    action([who, !session.canRun && " (view only)"], showAccount, ".quiet.account"),
    themeButton(),
  );
}
