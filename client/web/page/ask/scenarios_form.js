// The spec's named scenarios, each with the values that it changes.

import { action, element, field, named, removeButton, textBox } from "../shell/controls.js";
import { isMap, toText } from "../spec/yaml.js";
import { freeName } from "../work/paths.js";
import { isAbridged, variablesOf } from "./description.js";
import { adder, valueControl } from "./value_controls.js";

const MOST_SCENARIOS = 30;

/** @param {import("./study_form.js").Form} form */
export function scenariosForm({ spec, description, draw }) {
  const given = spec.get("scenarios") ?? [];
  const title = element("h3", "Scenarios");
  if (!Array.isArray(given) || !given.every(isMap) || given.length > MOST_SCENARIOS) {
    const source = isMap(given) ? toText(given) : "the spec's own list";
    return [title, element("p.muted", "They come from ", element("code", source), ".")];
  }
  const scenarios = given.map((each) => ({ ...each, parameters: { ...each.parameters } }));
  const variables = variablesOf(description);
  const variableNamed = (name) => variables.find((each) => each.name === name) ?? { name };
  const store = () => {
    const written = scenarios.map(({ parameters, ...rest }) =>
      Object.keys(parameters).length > 0 ? { ...rest, parameters } : rest,
    );
    spec.set(["scenarios"], written.length > 0 ? written : undefined);
  };
  const change = (edit) => () => {
    edit();
    store();
    draw();
  };

  const setting = (scenario, name, index) => {
    const place = `scenario ${index + 1}`;
    const onSet = (value) => {
      scenario.parameters[name] = value;
      store();
    };
    const control = valueControl(variableNamed(name), scenario.parameters[name], onSet, {
      name: place,
      "data-path": `scenarios[${index}].parameters.${name}`,
      "data-title": `${name} in ${place}`,
      placeholder: "Unchanged",
    });
    const remove = change(() => delete scenario.parameters[name]);
    return element(
      "div.override",
      field(named(name), control),
      removeButton(`Remove ${name} from ${place}`, remove),
    );
  };

  const row = (scenario, index) => {
    const place = `scenario ${index + 1}`;
    const onName = (text) => {
      scenario.name = text;
      store();
    };
    const add = (name) => {
      const { value } = variableNamed(name);
      change(() => {
        scenario.parameters[name] = value === undefined || isAbridged(value) ? "" : value;
      })();
    };
    const unset = variables
      .map(({ name }) => name)
      .filter((name) => !(name in scenario.parameters));
    return element(
      "div.item",
      element(
        "div.row.item-top",
        textBox(String(scenario.name ?? ""), onName, {
          "aria-label": `Name of ${place}`,
          "data-path": `scenarios[${index}].name`,
          "data-title": `Name of ${place}`,
        }),
        index === 0 && element("span.badge", "Baseline"),
        removeButton(
          `Remove ${place}`,
          change(() => scenarios.splice(index, 1)),
        ),
      ),
      element(
        "div.overrides",
        Object.keys(scenario.parameters).map((name) => setting(scenario, name, index)),
        adder("Change a parameter", "Parameter", unset, add, { takesParts: true }),
      ),
    );
  };

  const addScenario = change(() => {
    const name = freeName("option", (each) => scenarios.some((other) => other.name === each));
    scenarios.push({ name, parameters: {} });
  });
  return [
    title,
    scenarios.map(row),
    element("div.row", action("Add a scenario", addScenario, ".quiet.add")),
  ];
}
