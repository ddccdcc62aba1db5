// What replay_json.cc writes. Places, files and texts are referred to by index.

export interface Place {
  kind:
    | "resource"
    | "stock"
    | "level"
    | "counter"
    | "state"
    | "source"
    | "activity"
    | "exit"
    | "gave_up"
    | "elsewhere";
  name: string;
  file: number;
  line: number;
  low: number;
  high: number;
  is_whole: boolean;
  has_queue: boolean;
  is_hidden: boolean;
}

// The greatest value in each of some equal spans of time.
export interface Profile {
  span: number;
  peaks: number[];
}

export interface Outline {
  title: string;
  scenario: string;
  replication: string;
  end: number;
  warmup: number;
  failure: string | null;
  clock: { unit: string; unit_seconds: number; start?: string } | null;
  moves: number;
  places: Place[];
  flows: [from: number, to: number, count: number][];
  queueing: Profile;
  alive: Profile;
  files: { name: string; path: string; text: string }[];
}

// The changes from `from` to `to`, both included, after those that give the state at `from`.
export interface Range {
  outline?: Outline;
  from: number;
  to: number;
  texts: string[];
  instants: { time: number[]; changes: number[] };
  changes: Record<"kind" | "place" | "entity" | "value" | "file" | "line" | "text", number[]>;
}

export interface Source {
  // The first call has no arguments, and must give the outline.
  load(fromTime?: number, toTime?: number): Promise<Range>;
}

export interface Point {
  x: number;
  y: number;
}

export interface Rectangle extends Point {
  width: number;
  height: number;
}

// The x and y at which the reader has put each box, by its key.
export type SavedLayout = Record<string, number[]>;
