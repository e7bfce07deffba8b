import { Plus, X } from "lucide-react";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import { classes } from "../lib/classes";
import { brief } from "../lib/numbers";
import { sourceLabel } from "../query/form";
import type { Run } from "../run/Run";
import { Tail } from "../run/Tail";
import { IconButton } from "../ui/Button";
import { Badge, Spinner } from "../ui/messages";
import { type Tab, useTab, useTabState } from "./Tab";
import { activate, closeTabs, openBlankTab, useWorkspace } from "./workspace";
import "./tabs.css";

/** `children` are the tools of the tab in view. */
export function TabStrip({ children }: { children: ReactNode }) {
  const tabs = useWorkspace((state) => state.tabs);
  const cluster = useTabState((state) => state.cluster);
  return (
    <div className="tab-bar">
      <nav className="tab-strip" aria-label="Open searches">
        {tabs.map((tab) => (
          <TabButton key={tab.id} tab={tab} shownCluster={cluster} />
        ))}
        <IconButton label="New search tab" icon={Plus} onClick={() => openBlankTab(cluster)} />
      </nav>
      {children}
    </div>
  );
}

function TabButton({ tab, shownCluster }: { tab: Tab; shownCluster: string }) {
  const isActive = useTab() === tab;
  const { cluster, form, run } = useStore(tab.store);
  const title = sourceLabel(form) || "New search";
  const close = () => closeTabs((other) => other === tab, cluster);
  return (
    <div className={classes("tab", isActive && "active")}>
      <button
        type="button"
        aria-current={isActive}
        title={title}
        onClick={() => activate(tab)}
        onAuxClick={(event) => event.button === 1 && close()}
      >
        {cluster !== shownCluster && <Badge>{cluster}</Badge>}
        <span className="clip">{title}</span>
        {run && <Activity key={String(run instanceof Tail)} run={run} inView={isActive} />}
      </button>
      <IconButton label={`Close ${title}`} icon={X} onClick={close} />
    </div>
  );
}

function subscribeToVisibility(onChange: () => void) {
  document.addEventListener("visibilitychange", onChange);
  return () => document.removeEventListener("visibilitychange", onChange);
}

/** Whether a tab is at work, and how many matches a stream has had since it was last looked at. */
function Activity({ run, inView }: { run: Run; inView: boolean }) {
  const isRunning = useStore(run.store, (state) => state.phase !== "ended");
  const hasFailed = useStore(
    run.store,
    (state) => Boolean(state.error) || state.problems.length > 0,
  );
  const isHidden = useSyncExternalStore(subscribeToVisibility, () => document.hidden);
  const isWatched = inView && !isHidden;
  const [seen, setSeen] = useState<number>();
  useEffect(() => setSeen(isWatched ? undefined : run.store.getState().arrived), [isWatched, run]);
  const unseen = useStore(run.store, (state) => state.arrived - (seen ?? state.arrived));

  if (!isRunning) return hasFailed && !inView && <Badge tone="danger">error</Badge>;
  if (!(run instanceof Tail)) return !inView && <Spinner />;
  const text = unseen > 0 ? `live · ${brief(unseen)} new` : "live";
  return (
    <span className="tab-live">
      <span className="pulse" />
      {text}
      {/* React puts a title that is mounted later ahead of the page's own. */}
      <title>{`● ${sourceLabel(run.form)} · ${text} · ksift`}</title>
    </span>
  );
}
