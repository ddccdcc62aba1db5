// The entry point of a report that is a file of its own.

import { showReport } from "./report.js";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.title = data.title;
showReport(/** @type {HTMLElement} */ (document.querySelector("main")), data);
