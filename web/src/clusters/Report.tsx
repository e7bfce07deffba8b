import { CircleCheck, CircleMinus, CircleX, TriangleAlert } from "lucide-react";
import type { CheckReport } from "../api/types";

const ICONS = {
  passed: CircleCheck,
  skipped: CircleMinus,
  warning: TriangleAlert,
  failed: CircleX,
};

function bringIntoView(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "center" });
}

/** The steps of a connection test. */
export function Report({ report: { passed, steps } }: { report: CheckReport }) {
  return (
    <div ref={bringIntoView} className="report" role="status">
      <strong>{passed ? "The connection works" : "The connection does not work"}</strong>
      <ul>
        {steps.map(({ stage, outcome, detail }) => {
          const Icon = ICONS[outcome];
          return (
            <li key={stage + detail} className={outcome}>
              <Icon role="img" aria-label={outcome} />
              <span className="sentence">{stage === "tls" ? "TLS" : stage}</span>
              <span className="report-detail">{detail}</span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
