import { type CSSProperties, useCallback, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";

/** Browsers cap an element's height, Firefox at about 17.9 million pixels. */
const MAX_EXTENT = 8_000_000;
const OVERSCAN = 4;

export interface Virtual {
  /** For the element that scrolls. */
  ref: (element: HTMLElement | null) => void;
  /** For its child, which gives it its height. */
  extent: CSSProperties;
  /** For that child's child, which holds the rows of `indexes`. */
  window: CSSProperties;
  indexes: number[];
  /** The first row in view, with its fraction. */
  top: number;
  rowsInView: number;
  width: number;
  scrollTo: (row: number) => void;
  scrollBy: (rows: number) => void;
  /** Scrolls no further than is needed to show a row. */
  reveal: (row: number) => void;
}

/**
 * Shows only the visible part of a list of equally high rows. No cost depends on their number, and
 * a list too high for an element scrolls proportionally.
 */
export function useVirtual(count: number, rowHeight: number): Virtual {
  const [element, ref] = useState<HTMLElement | null>(null);
  const [{ scrollTop, height, width }, setView] = useState({ scrollTop: 0, height: 0, width: 0 });

  const full = count * rowHeight;
  const extent = Math.min(full, MAX_EXTENT);
  const scale = full > extent ? (full - height) / (extent - height) : 1;
  const rowsPerPixel = useRef(0);
  rowsPerPixel.current = scale / rowHeight;

  const measure = useCallback(() => {
    if (!element) return;
    const { scrollTop, clientHeight: height, clientWidth: width } = element;
    setView({ scrollTop, height, width });
  }, [element]);

  useLayoutEffect(() => {
    if (!element) return;
    // Rendering within the event keeps a fast scroll from showing a blank frame.
    const onScroll = () => flushSync(measure);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", onScroll, { passive: true });
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [element, measure]);

  const scrollTo = useCallback(
    (row: number) => {
      if (!element) return;
      element.scrollTop = row / rowsPerPixel.current;
      measure();
    },
    [element, measure],
  );
  const scrollBy = useCallback(
    (rows: number) => scrollTo((element?.scrollTop ?? 0) * rowsPerPixel.current + rows),
    [element, scrollTo],
  );
  const reveal = useCallback(
    (row: number) => {
      if (!element) return;
      const first = element.scrollTop * rowsPerPixel.current;
      const inView = element.clientHeight / rowHeight;
      if (row < first) scrollTo(row);
      else if (row + 1 > first + inView) scrollTo(row + 1 - inView);
    },
    [element, rowHeight, scrollTo],
  );

  const pixel = Math.max(0, Math.min(scrollTop, extent - height));
  const top = pixel * rowsPerPixel.current;
  const rowsInView = Math.max(1, Math.floor(height / rowHeight));
  const first = Math.max(0, Math.floor(top) - OVERSCAN);
  const end = Math.min(count, Math.ceil(top) + rowsInView + OVERSCAN);
  return {
    ref,
    extent: { height: extent },
    window: { position: "relative", top: Math.round(pixel - (top - first) * rowHeight) },
    indexes: Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index),
    top,
    rowsInView,
    width,
    scrollTo,
    scrollBy,
    reveal,
  };
}

/** Where a key moves the cursor of a list, or `undefined` if it is not such a key. */
export function moveByKey(key: string, at: number, count: number, page: number) {
  const targets: Record<string, number> = {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    PageDown: at + page,
    PageUp: at - page,
    Home: 0,
    End: count - 1,
  };
  const target = targets[key];
  if (target === undefined || count === 0) return undefined;
  return Math.max(0, Math.min(target, count - 1));
}
