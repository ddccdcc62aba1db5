// Reads and writes a spec's YAML without changing what it means.
//
// client/spec gives each scalar the type that its key needs, so JavaScript must not interpret them:
// 1.10, 007 and a 64-bit seed would all change. A scalar that may be a number or a truth value is
// kept as written, in a Literal. Any other is a string, which is quoted if it looks like those.

export class Literal {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }

  // js-yaml turns an object that is used as a key into text only if it has a tag of its own.
  get [Symbol.toStringTag]() {
    return "Literal";
  }
}

const LITERAL = /^([-+]?(\.?\d[\d_.]*(e[-+]?\d+)?|\.?inf(inity)?)|true|false)$/i;

const schema = jsyaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    jsyaml.types.null,
    new jsyaml.Type("!literal", {
      kind: "scalar",
      resolve: (text) => LITERAL.test(text),
      construct: (text) => new Literal(text),
      predicate: (value) => value instanceof Literal || /number|boolean/.test(typeof value),
      represent: String,
    }),
  ],
});

export const isMap = (value) => value?.constructor === Object;

/** Whether it is a list or a map with nothing in it. */
export const isEmpty = (value) =>
  (Array.isArray(value) || isMap(value)) && Object.keys(value).length === 0;

/** Fails if the text is not YAML. */
export const parse = (text) => jsyaml.load(text, { schema });

/** Lists and maps from depth `flowLevel` on are written in brackets. */
export const dump = (value, flowLevel) =>
  jsyaml.dump(value, {
    schema,
    flowLevel,
    lineWidth: -1,
    noRefs: true,
    noCompatMode: true,
    quotingType: '"',
    skipInvalid: true,
  });

/** A Literal that a JSON number would change is written as text, which the server also reads. */
export function dumpJson(value) {
  const replace = (_key, item) => {
    if (!(item instanceof Literal)) return item;
    if (/^(true|false)$/i.test(item.text)) return /^t/i.test(item.text);
    const number = Number(item.text);
    const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && !/^0\d/.test(item.text);
    return isExact ? number : item.text;
  };
  return `${JSON.stringify(value, replace, 2)}\n`;
}

/** A value as a box in the form shows it. */
export const toText = (value) =>
  value === undefined || value === null ? "" : dump(value, 0).trim();

/** What a box holds, or undefined if it is empty. The server explains what makes no sense. */
export function fromText(text) {
  if (!text.trim()) return undefined;
  try {
    return parse(text) ?? text;
  } catch {
    return text;
  }
}

/** The same pair for a box that holds a list, whose brackets may be left out. */
export function listToText(value) {
  const isFlat = Array.isArray(value) && value.length > 0 && !value.some(Array.isArray);
  return isFlat && !isMap(value[0]) ? toText(value).slice(1, -1) : toText(value);
}

export const listFromText = (text) => fromText(/^\s*([[{]|$)/.test(text) ? text : `[${text}]`);
