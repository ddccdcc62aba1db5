// The light or dark theme, which follows the system's until the user chooses.

import { ifStorable } from "../api/session.js";
import { action } from "./controls.js";

const THEME_KEY = "manyrun.theme";
const { dataset } = document.documentElement;

export function restoreTheme() {
  const theme = ifStorable(() => localStorage.getItem(THEME_KEY));
  if (theme) dataset.theme = theme;
}

export function themeButton() {
  const isDark = () =>
    dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const toggle = () => {
    const theme = isDark() ? "light" : "dark";
    dataset.theme = theme;
    ifStorable(() => localStorage.setItem(THEME_KEY, theme));
    node.setAttribute("aria-pressed", isDark());
  };
  const node = action("", toggle, ".quiet.theme", {
    "aria-label": "Dark theme",
    "aria-pressed": isDark(),
    title: "Light or dark",
  });
  return node;
}
