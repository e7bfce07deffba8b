/** Long work, which yields wherever it may be interrupted. */
export type Work<T> = Generator<void, T, void>;

const SLICE_MS = 12;
/** How many small steps a piece of work takes between two yields. */
export const STEPS = 2048;

/** Works for one slice of time. */
export function advance<T>(work: Work<T>): IteratorResult<void, T> {
  const deadline = performance.now() + SLICE_MS;
  let step = work.next();
  while (!step.done && performance.now() < deadline) step = work.next();
  return step;
}

/** Unlike a timer, a message is not delayed in a background tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** Does the work in slices, between which the page handles input and paints. */
export async function inSlices<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const step = advance(work);
    if (step.done) return step.value;
    await nextTask();
  }
}

export function* filtered<T>(items: readonly T[], keep: (item: T) => boolean): Work<T[]> {
  const kept: T[] = [];
  for (let index = 0; index < items.length; index++) {
    if (keep(items[index] as T)) kept.push(items[index] as T);
    if (index % 64 === 0) yield;
  }
  return kept;
}

type Compare<T> = (a: T, b: T) => number;

/** A stable merge sort, since the built-in one cannot be interrupted. */
export function* sorted<T>(items: readonly T[], compare: Compare<T>): Work<T[]> {
  if (items.length <= STEPS) {
    const run = items.toSorted(compare);
    yield;
    return run;
  }
  const middle = items.length >>> 1;
  const left = yield* sorted(items.slice(0, middle), compare);
  return yield* merged(left, yield* sorted(items.slice(middle), compare), compare);
}

function* merged<T>(left: readonly T[], right: readonly T[], compare: Compare<T>): Work<T[]> {
  const all: T[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    const next = compare(left[l] as T, right[r] as T) <= 0 ? left[l++] : right[r++];
    if (all.push(next as T) % STEPS === 0) yield;
  }
  return all.concat(left.slice(l), right.slice(r));
}
