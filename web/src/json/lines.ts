import { compareText } from "../lib/numbers";
import { STEPS, sorted, type Work } from "../lib/slices";
import { bisect, type Span } from "../lib/spans";

export type Kind = "plain" | "text" | "number" | "word" | "open" | "close";

/** One line of a laid-out key or value. It points into the source, so nothing is ever respelled. */
export interface Line {
  kind: Kind;
  depth: number;
  /** The member's name, with its quotes. */
  name: Span | undefined;
  value: Span;
  comma: boolean;
  /** It holds more of a value that was too long for the line before. */
  continues: boolean;
}

/** A member's name, or an element's index. */
export type Step = string | number;

export interface JsonField {
  path: Step[];
  /** The JSON of a scalar; `undefined` for an object or array. */
  literal: string | undefined;
}

const KINDS: Kind[] = ["plain", "text", "number", "word", "open", "close"];
const [PLAIN, TEXT, NUMBER, WORD, OPEN, CLOSE] = [0, 1, 2, 3, 4, 5];

/** The numbers kept for each line. A value's first line is its head; AFTER follows its last. */
const [KIND, DEPTH, NAME, NAME_END, START, END, HEAD, PARENT, INDEX, AFTER] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];
const STRIDE = 10;
const PAGE_LINES = 1024;
const NONE = -1;
const MAX_INDENT = 64;

const TOKEN = /[{[]\s*[\]}]|[{}[\]"]|[^\s,:{}[\]"]+/g;

/**
 * A text split into lines, or JSON laid out a member to a line. A 20 MB value has a million lines,
 * so they are rows of numbers and become objects only when they are shown.
 */
export class Lines {
  private readonly pages: Int32Array[] = [];
  /** The lines as shown, if that is not the order of the source. */
  private order: number[] | undefined;
  length = 0;

  private constructor(
    readonly source: string,
    private readonly width: number,
  ) {}

  /** Lines longer than `width` are broken. */
  static *ofText(source: string, width: number): Work<Lines> {
    const lines = new Lines(source, width);
    for (let start = 0; start <= source.length; ) {
      const newline = source.indexOf("\n", start);
      const end = newline < 0 ? source.length : newline;
      yield* lines.addBroken(PLAIN, 0, NONE, start, end);
      start = end + 1;
    }
    return lines;
  }

  /** `source` is JSON, or the start of it. */
  static *ofJson(source: string, width: number, sortMembers: boolean): Work<Lines> {
    const lines = new Lines(source, width);
    yield* lines.parse();
    if (sortMembers) lines.order = yield* lines.sortedOrder();
    return lines;
  }

  line(shown: number): Line {
    const at = this.order?.[shown] ?? shown;
    const [kind, name] = [this.get(at, KIND), this.get(at, NAME)];
    const next = shown + 1 < this.length ? (this.order?.[shown + 1] ?? shown + 1) : NONE;
    const endsValue = this.get(this.get(at, HEAD), AFTER) === at + 1 && kind !== OPEN;
    return {
      kind: KINDS[kind] as Kind,
      depth: Math.min(this.get(at, DEPTH), MAX_INDENT),
      continues: kind !== CLOSE && this.get(at, HEAD) !== at,
      name: name === NONE ? undefined : [name, this.get(at, NAME_END)],
      value: [this.get(at, START), this.get(at, END)],
      comma: kind !== PLAIN && endsValue && next !== NONE && this.get(next, KIND) !== CLOSE,
    };
  }

  /** The field that a line belongs to; `undefined` in plain text. */
  field(shown: number): JsonField | undefined {
    const head = this.get(this.order?.[shown] ?? shown, HEAD);
    if (this.get(head, KIND) === PLAIN) return undefined;
    const path: Step[] = [];
    for (let at = head; this.get(at, PARENT) !== NONE; at = this.get(at, PARENT)) {
      const name = this.nameOf(at);
      path.unshift(name ? (JSON.parse(name) as string) : this.get(at, INDEX));
    }
    const end = this.get(this.get(head, AFTER) - 1, END);
    const isScalar = this.get(head, KIND) !== OPEN;
    return { path, literal: isScalar ? this.source.slice(this.get(head, START), end) : undefined };
  }

  /** The line that shows a place in the source. */
  lineAt(place: number): number {
    const at = bisect(this.length - 1, (line) => this.get(line, END) > place);
    return this.order?.indexOf(at) ?? at;
  }

  /** The JSON as it is laid out, but with no value broken. */
  *text(): Work<string> {
    const parts: string[] = [];
    for (let shown = 0; shown < this.length; shown++) {
      const { depth, name, value, comma, continues } = this.line(shown);
      const indent = continues || shown === 0 ? "" : `\n${"  ".repeat(depth)}`;
      const label = name ? `${this.source.slice(...name)}: ` : "";
      parts.push(indent + label + this.source.slice(...value) + (comma ? "," : ""));
      if (shown % STEPS === 0) yield;
    }
    return parts.join("");
  }

  private get(line: number, column: number): number {
    return this.pageOf(line)[(line % PAGE_LINES) * STRIDE + column] as number;
  }

  private set(line: number, column: number, value: number) {
    this.pageOf(line)[(line % PAGE_LINES) * STRIDE + column] = value;
  }

  private pageOf(line: number): Int32Array {
    return this.pages[Math.floor(line / PAGE_LINES)] as Int32Array;
  }

  private nameOf(line: number): string {
    const start = this.get(line, NAME);
    return start === NONE ? "" : this.source.slice(start, this.get(line, NAME_END));
  }

  private add(kind: number, depth: number, parent: number, start: number, end: number): number {
    const line = this.length++;
    if (line % PAGE_LINES === 0) this.pages.push(new Int32Array(PAGE_LINES * STRIDE));
    const row = [kind, depth, NONE, NONE, start, end, line, parent, 0, line + 1];
    this.pageOf(line).set(row, (line % PAGE_LINES) * STRIDE);
    return line;
  }

  /** Adds a value on as many lines as it needs, and returns the first. */
  private *addBroken(kind: number, depth: number, parent: number, start: number, end: number) {
    const head = this.length;
    let from = start;
    do {
      let to = Math.min(from + this.width, end);
      // Keep the halves of a surrogate pair together.
      if (to < end && (this.source.charCodeAt(to) & 0xfc00) === 0xdc00) to++;
      this.set(this.add(kind, depth, parent, from, to), HEAD, head);
      from = to;
      if (this.length % STEPS === 0) yield;
    } while (from < end);
    this.set(head, AFTER, this.length);
    return head;
  }

  private *parse(): Work<void> {
    const { source } = this;
    const token = new RegExp(TOKEN);
    const open: { line: number; isObject: boolean; members: number }[] = [];
    let name: Span | undefined;
    for (let found = token.exec(source); found; found = token.exec(source)) {
      const [start, word, inside] = [found.index, found[0], open.at(-1)];
      if (word === '"') token.lastIndex = endOfString(source, start);
      const end = token.lastIndex;
      if (inside && (word === "}" || word === "]")) {
        open.pop();
        this.set(this.add(CLOSE, open.length, NONE, start, end), HEAD, inside.line);
        this.set(inside.line, AFTER, this.length);
      } else if (inside?.isObject && !name && end < source.length) {
        name = [start, end];
      } else {
        const kind = kindOf(word);
        const line = yield* this.addBroken(kind, open.length, inside?.line ?? NONE, start, end);
        if (inside) this.set(line, INDEX, inside.members++);
        if (name) {
          this.set(line, NAME, name[0]);
          this.set(line, NAME_END, name[1]);
          name = undefined;
        }
        if (kind === OPEN) open.push({ line, isObject: word === "{", members: 0 });
      }
    }
    for (const { line } of open) this.set(line, AFTER, this.length);
  }

  /** Walks with a stack of its own, since a value may nest deeper than the call stack. */
  private *sortedOrder(): Work<number[]> {
    const order: number[] = [];
    const waiting = this.length > 0 ? [0] : [];
    for (let line = waiting.pop(); line !== undefined; line = waiting.pop()) {
      const after = this.get(line, AFTER);
      if (order.push(line) % STEPS === 0) yield;
      if (this.get(line, KIND) !== OPEN) {
        for (let rest = line + 1; rest < after; rest++) order.push(rest);
        continue;
      }
      let members: number[] = [];
      for (let at = line + 1; at < after; at = this.get(at, AFTER)) {
        if (this.get(at, KIND) === CLOSE) waiting.push(at);
        else members.push(at);
      }
      if (this.source[this.get(line, START)] === "{") {
        members = yield* sorted(members, (a, b) => compareText(this.nameOf(a), this.nameOf(b)));
      }
      for (const member of members.reverse()) waiting.push(member);
    }
    return order;
  }
}

function kindOf(word: string): number {
  if (word === "{" || word === "[") return OPEN;
  if (word === '"') return TEXT;
  return /^[-\d]/.test(word) ? NUMBER : WORD;
}

function endOfString(source: string, start: number): number {
  for (let quote = source.indexOf('"', start + 1); quote >= 0; ) {
    let backslashes = 0;
    while (source[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
    quote = source.indexOf('"', quote + 1);
  }
  return source.length;
}
