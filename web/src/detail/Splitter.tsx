import type { KeyboardEvent, PointerEvent } from "react";
import { useLayout } from "../shell/layout";

const [LEAST, MOST] = [25, 80];
const KEY_STEPS: Record<string, number> = { ArrowLeft: 4, ArrowRight: -4 };

function resize(share: number) {
  useLayout.setState({ detailShare: Math.max(LEAST, Math.min(MOST, share)) });
}

/** The left edge of the detail pane. */
export function Splitter() {
  const share = useLayout((layout) => layout.detailShare);
  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent) => {
    const room = currentTarget.closest(".results-body")?.getBoundingClientRect();
    if (room && currentTarget.hasPointerCapture(pointerId))
      resize(((room.right - clientX) / room.width) * 100);
  };
  return (
    <hr
      className="splitter"
      aria-label="Width of the record pane"
      aria-orientation="vertical"
      aria-valuenow={Math.round(share)}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={({ key }: KeyboardEvent) => resize(share + (KEY_STEPS[key] ?? 0))}
    />
  );
}
