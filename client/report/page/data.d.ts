// The data that report.cc writes. The page computes and rounds no statistics itself.

/** `mean` and `half`, the interval's half-width, are there if they are finite. */
export interface Estimate {
  mean?: number;
  half?: number;
  text?: string;
}

export interface Histogram {
  low: number;
  width: number;
  counts: number[];
  min: number;
  max: number;
  is_whole?: boolean;
}

export type SpreadTexts = Partial<Record<"sd" | "min" | "p5" | "p50" | "p95" | "max", string>>;

/** One metric in one scenario. */
export interface Cell extends Estimate {
  n: number;
  text: string;
  raw_text?: string;
  /** From the first scenario. */
  difference?: Estimate & { text: string; is_real?: boolean; is_doubtful?: boolean };
  input?: string;
  sample?: string;
  spread?: SpreadTexts & { histogram?: Histogram };
}

export interface Metric {
  name: string;
  owner: string;
  source: string;
  is_headline?: boolean;
  /** By the spec, or by --metrics. */
  is_named?: boolean;
  is_pooled?: boolean;
  /** The indices of the sentences of the legend that its figures need. */
  legend: number[];
  /** One for each scenario, null where the scenario lacks the metric. */
  cells: (Cell | null)[];
}

export interface Series {
  name: string;
  time: number[];
  mean: (number | string)[];
  half_width: (number | string)[];
  share_of?: string;
}

export interface Scenario {
  name: string;
  replications: number;
  /** The value of each varied parameter. */
  settings: string[];
  series: Series[];
  /** Added by Experiment. */
  index: number;
}

/** Many objects with one shape. A column has, for each row, the index of a metric or null. */
export interface Family {
  shape: string;
  rows: string[];
  columns: { name: string; is_headline?: boolean; metrics: (number | null)[] }[];
}

export interface Selection {
  metric: string;
  maximize?: boolean;
  winner?: number;
  nearest?: string;
  constrained: string[];
  placings: { scenario: number; standing: string; dropped_after?: number }[];
  guarantee: string;
}

export interface SensitivityRow {
  metric: string;
  variable: string;
  first?: Estimate;
  total?: Estimate;
  values: number[];
  means: number[];
  choices: string[];
}

/** A Protobuf message as JSON. */
export type Message = Untyped;

export interface ResultData {
  title: string;
  facts: string[];
  savings: string;
  state: string;
  confidence: string;
  warmup: number;
  clock?: { unit: string; unit_seconds: number; start?: string };
  failure?: Message;
  selection?: Selection;
  search?: { summary: string; spent: number; steps: { at: number; mean: number; text: string }[] };
  sensitivity?: { summary: string; meaning: string; rows: SensitivityRow[] };
  input_meaning: string;
  notes: string[];
  varied: string[];
  scenarios: Scenario[];
  metrics: Metric[];
  families: Family[];
  legend: string[];
  metrics_left_out: number;
  series_left_out: number;
  provenance: Message;
}

/** The replications whose metric is from `low` to `high`, inclusive, and which of them to take. */
export interface ReplayRequest {
  scenario: string;
  metric: string;
  low: number;
  high: number;
  pick: "max" | "min";
}

export interface ReportOptions {
  /** If it is given, a histogram offers to replay its replications. */
  onReplay?: (request: ReplayRequest) => void;
  /** The ExperimentSpec, for a snapshot that lacks it. */
  spec?: Message;
  /** False leaves out the title. */
  hasHeading?: boolean;
  /** Whether newer data will follow, so that partial results need no warning. */
  isLive?: boolean;
}
