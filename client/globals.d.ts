// The libraries that pages load as scripts of their own. The build does not have their types.

// biome-ignore lint/suspicious/noExplicitAny: as above.
type Untyped = any;

declare const CodeMirror: Untyped;
declare const d3: Untyped;
declare const dagre: Untyped;
declare const jsyaml: Untyped;
