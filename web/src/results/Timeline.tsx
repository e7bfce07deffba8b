import { type PointerEvent, useMemo, useState } from "react";
import type { Row } from "../api/types";
import { useDisplay } from "../display/settings";
import { exactTime, showTime, type TimeStyle } from "../display/time";
import { counted, duration, percent } from "../lib/numbers";
import { NO_RANGE } from "../query/form";
import type { Run, RunState } from "../run/Run";
import { Tail } from "../run/Tail";
import { useTab } from "../tabs/Tab";
import { type Histogram, histogramOf } from "./histogram";

const BARS = 140;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const NO_WINDOW: RunState["window"] = {};

interface Props {
  rows: readonly Row[];
  run: Run;
  state: RunState;
}

/** What to say on each side on which the range may hold matches that are not loaded. */
function unloadedOf(run: Run, { summary, page, phase, progress }: RunState) {
  if (run instanceof Tail) return {};
  const left = percent(progress.remaining, progress.total);
  const isDone = phase === "sweeping" || (phase === "ended" && summary?.stop === "end");
  const ahead = isDone ? undefined : phase === "reading" ? `${left} to read` : "not loaded";
  const behind = page > 0 ? "not loaded" : undefined;
  const backwards = run.query.recent || run.query.order === "newest";
  return backwards ? { older: ahead, newer: behind } : { older: behind, newer: ahead };
}

/** When the loaded matches happened, and how far the search has come. */
export function Timeline({ rows, run, state }: Props) {
  const window = run instanceof Tail ? NO_WINDOW : state.window;
  // The partitions of Recent are read to different times.
  const reached = run instanceof Tail || run.query.recent ? undefined : state.progress.reached_ms;
  const from = run.query.recent ? undefined : state.readFrom;
  const histogram = useMemo(
    () => histogramOf(rows, window, BARS, [from, reached]),
    [rows, window, from, reached],
  );
  const { older, newer } = unloadedOf(run, state);
  // Where the range names no end, the rest has no place on the scale, and stands beside it.
  const beside = (label: string | undefined, end: number | undefined) =>
    label && !end && histogram && <div className="timeline-unloaded">{label}</div>;
  return (
    <div className="timeline">
      {beside(older, window.from)}
      {histogram ? (
        <Bars histogram={histogram} older={older} newer={newer} />
      ) : (
        <div className="timeline-waiting" />
      )}
      {beside(newer, window.to)}
    </div>
  );
}

interface BarsProps {
  histogram: Histogram;
  older: string | undefined;
  newer: string | undefined;
}

/** Dragging across them, or clicking one, narrows the range. */
function Bars({ histogram, older, newer }: BarsProps) {
  const tab = useTab();
  const time = useDisplay((display) => display.time);
  const [pointer, setPointer] = useState<{ at: number; from?: number }>();
  const { start, step, counts, oldest, newest } = histogram;
  const tallest = Math.max(1, ...counts);
  const barAt = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(
      0,
      Math.min(counts.length - 1, Math.floor(((clientX - left) / width) * counts.length)),
    );
  };
  const [first, last] = pointer
    ? [pointer.at, pointer.from ?? pointer.at].sort((a, b) => a - b)
    : [];
  const band = (from: number, to: number) => ({
    left: `${(from / counts.length) * 100}%`,
    width: `${((to - from) / counts.length) * 100}%`,
  });
  const narrow = () => {
    if (pointer?.from === undefined || first === undefined || last === undefined) return;
    const [from, to] = [first, last + 1].map((bar) =>
      exactTime(start + bar * step, time).replace(".000", ""),
    );
    setPointer(undefined);
    tab.edit({ ...NO_RANGE, from, to });
    tab.start(false);
  };
  const unloaded = (label: string, from: number, to: number) =>
    to - from >= 1 && (
      <div className="timeline-unloaded" style={band(from, to)}>
        {to - from > counts.length / 8 && label}
      </div>
    );

  return (
    <div className="timeline-scale">
      <div
        className="timeline-bars"
        role="img"
        aria-label={`Timeline of the loaded records, from ${showTime(oldest, time)} to ${showTime(newest, time)}`}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setPointer({ at: barAt(event), from: barAt(event) });
        }}
        onPointerMove={(event) => setPointer({ ...pointer, at: barAt(event) })}
        onPointerLeave={() => setPointer(undefined)}
        onPointerUp={narrow}
      >
        {older && unloaded(older, 0, Math.floor((oldest - start) / step))}
        {newer && unloaded(newer, Math.floor((newest - start) / step) + 1, counts.length)}
        {first !== undefined && last !== undefined && (
          <div className="timeline-choice" style={band(first, last + 1)} />
        )}
        <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" aria-hidden>
          <path d={counts.map((count, at) => bar(at, count / tallest, counts.length)).join("")} />
        </svg>
      </div>
      <div className="timeline-axis">
        {first !== undefined && last !== undefined ? (
          <span className="timeline-reading">{reading(histogram, first, last, time)}</span>
        ) : (
          TICKS.map((share) => (
            <span key={share}>
              {tick(start + Math.round(share * counts.length) * step, histogram, time)}
            </span>
          ))
        )}
      </div>
    </div>
  );
}

function bar(at: number, share: number, bars: number): string {
  // A few bars stay slim, and one record among thousands stays visible.
  const width = Math.min(0.8, bars / 50);
  return share > 0 ? `M${at + (1 - width) / 2} 1v${-Math.max(share, 0.06)}h${width}V1z` : "";
}

function tick(millis: number, { step, counts }: Histogram, time: TimeStyle): string {
  const text = showTime(millis, time);
  if (!text.includes(":")) return text;
  const end = step >= 86_400_000 ? 10 : step >= 60_000 ? 16 : step >= 1000 ? 19 : 23;
  return text.slice(step * counts.length > 43_200_000 ? 0 : 11, end);
}

function reading(histogram: Histogram, first: number, last: number, time: TimeStyle): string {
  const { start, step, counts } = histogram;
  const count = counts.slice(first, last + 1).reduce((sum, count) => sum + count, 0);
  const span = duration((last - first + 1) * step);
  return `${counted(count, "record")} in the ${span} from ${tick(start + first * step, histogram, time)} · drag to narrow the range`;
}
