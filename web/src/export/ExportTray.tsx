import { CircleAlert, CircleCheck, X } from "lucide-react";
import { errorText } from "../api/http";
import { bytes, counted, percent } from "../lib/numbers";
import { useLeaveWarning } from "../lib/useLeaveWarning";
import { Button, IconButton } from "../ui/Button";
import { Message, Notes, Spinner } from "../ui/messages";
import { dismissExport, type Export, useExports } from "./exports";
import "./export.css";

const isRunning = ({ done, error }: Export) => !done && !error;

/** What became of each export, whichever tab is in view. */
export function ExportTray() {
  const all = useExports();
  useLeaveWarning(all.some(isRunning));
  if (all.length === 0) return null;
  return (
    <section className="export-tray" aria-label="Exports">
      {all.map((item) => (
        <div key={item.id} className="popover export">
          {isRunning(item) ? <Running {...item} /> : <Ended {...item} />}
        </div>
      ))}
    </section>
  );
}

function Running({ progress, isQueued, isSaving, stop }: Export) {
  return (
    <>
      <Spinner />
      <div>
        <strong>{isQueued && !progress && !isSaving ? "Queued" : "Exporting"}</strong>
        <p className="muted">
          {progress
            ? `${counted(progress.matched, "record")} from ${percent(progress.covered, progress.total)} of the range`
            : "Reading the records"}
        </p>
      </div>
      <Button onClick={stop}>Stop</Button>
    </>
  );
}

function Ended({ id, done, error, isSaving }: Export) {
  return (
    <>
      {done ? <CircleCheck className="whole" /> : <CircleAlert className="broken" />}
      {done ? (
        <div role="status">
          <strong>
            Exported {counted(done.records, "record")} ({bytes(done.bytes)})
          </strong>
          <p className="muted">{done.name}</p>
          <Notes notices={done.notices} />
        </div>
      ) : (
        <div role="alert">
          <strong>{isSaving ? "The download was broken off" : "Nothing was exported"}</strong>
          <p className="muted">
            <Message text={errorText(error)} />
          </p>
        </div>
      )}
      <IconButton label="Dismiss" icon={X} onClick={() => dismissExport(id)} />
    </>
  );
}
