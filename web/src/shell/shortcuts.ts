import { closeDetail } from "../detail/Detail";
import { closeFind, openFind } from "../results/FindBar";
import { Search } from "../run/Search";
import { Tail } from "../run/Tail";
import { openForTopic, reproduce } from "../send/panels";
import type { Tab } from "../tabs/Tab";
import { closeTabs, duplicateTab, openBlankTab, stepTab } from "../tabs/workspace";
import { focusOn, type Landmark } from "./focus";
import { useLayout } from "./layout";

interface Shortcut {
  /** As `KeyboardEvent.key`; with `Ctrl+`, which stands for ⌘ too, it works while typing. */
  key: string;
  does: string;
  /** Absent where the focused control handles the key. */
  act?: (tab: Tab) => void;
}

/** Waits a frame, since the landmark may have to be shown first. */
function goTo(landmark: Landmark) {
  focusOn(landmark);
  requestAnimationFrame(
    () => document.activeElement?.closest(`[data-focus="${landmark}"]`) ?? focusOn(landmark),
  );
}

/** The search in view, once it has ended. */
function endedSearch({ state: { run } }: Tab): Search | undefined {
  return run instanceof Search && run.store.getState().phase === "ended" ? run : undefined;
}

function backOut(tab: Tab) {
  const { run, find, selected } = tab.state;
  if (run instanceof Search && !endedSearch(tab)) run.stop();
  else if (document.activeElement?.closest(".detail")) focusOn("results");
  else if (find) closeFind(tab);
  else if (selected) closeDetail(tab);
  else focusOn("results");
}

function reproduceSelection(tab: Tab) {
  const { run } = tab.state;
  const rows = tab.selection(run?.store.getState().rows ?? []);
  if (run && rows.length > 0) reproduce(run, rows);
}

export const SHORTCUTS: Record<string, Shortcut[]> = {
  "Go to": [
    {
      key: "t",
      does: "Topics",
      act: () => {
        useLayout.setState({ sidebar: true });
        goTo("topics");
      },
    },
    {
      key: "/",
      does: "The query",
      act: (tab) => {
        tab.set({ collapsed: false });
        goTo("query");
      },
    },
    { key: "r", does: "The results", act: () => focusOn("results") },
    { key: "Ctrl+f", does: "Find in the loaded rows", act: openFind },
    { key: "Escape", does: "Stop, close, or back to the results", act: backOut },
  ],
  Search: [
    { key: "Enter", does: "Search; in the results, go to the record" },
    { key: "Ctrl+Enter", does: "Search, from anywhere", act: (tab) => tab.submit() },
    {
      key: "c",
      does: "Continue",
      act: (tab) => endedSearch(tab)?.canContinue && endedSearch(tab)?.continue(),
    },
    { key: "l", does: "Start or stop a live stream", act: (tab) => tab.toggleLive() },
    {
      key: "p",
      does: "Pause or resume it",
      act: (tab) => tab.isLive && tab.state.run instanceof Tail && tab.state.run.togglePause(),
    },
  ],
  Lists: [
    { key: "↑ ↓", does: "Move; in the query, earlier searches" },
    { key: "Home End", does: "First and last row" },
    { key: "Shift+↓", does: "Select more rows" },
    { key: "Ctrl+a", does: "Select all loaded rows" },
    { key: "Shift+Enter", does: "Add a topic to the search" },
    { key: "Ctrl+Space", does: "Complete a kJQ field or function" },
  ],
  Send: [
    { key: "w", does: "Produce to this topic", act: (tab) => openForTopic("Produce", tab) },
    { key: "e", does: "Re-produce the selection", act: reproduceSelection },
    { key: "Ctrl+Enter", does: "In a Produce panel: send" },
  ],
  Tabs: [
    { key: "n", does: "New tab", act: (tab) => openBlankTab(tab.state.cluster) },
    { key: "d", does: "Duplicate the tab", act: duplicateTab },
    {
      key: "x",
      does: "Close the tab",
      act: (tab) => closeTabs((other) => other === tab, tab.state.cluster),
    },
    { key: "[", does: "Previous tab", act: () => stepTab(-1) },
    { key: "]", does: "Next tab", act: () => stepTab(1) },
  ],
};

const TEXT_INPUTS = 'input:not([type="radio"], [type="checkbox"]), textarea, select, .editor';

/** Runs the shortcut for a key, unless the key belongs to a control, a dialog or a panel. */
export function handleKey(event: KeyboardEvent, tab: Tab, showHelp: () => void) {
  const target = event.target as Element;
  if (event.defaultPrevented || target.closest('[role="dialog"], [role="menu"], .dock')) return;
  // AltGr, which some keyboards need for brackets, reports both Ctrl and Alt.
  const hasCtrl = (event.ctrlKey || event.metaKey) && !event.altKey;
  const key = (hasCtrl ? "Ctrl+" : "") + event.key;
  if (!hasCtrl && key !== "Escape" && target.matches(TEXT_INPUTS)) return;
  if (key === "Ctrl+f" && !tab.state.run?.store.getState().rows.length) return;

  const special: Record<string, Shortcut["act"]> = {
    "?": showHelp,
    Enter: target === document.body ? () => tab.submit() : undefined,
  };
  const act =
    special[key] ??
    Object.values(SHORTCUTS)
      .flat()
      .find((shortcut) => shortcut.key === key)?.act;
  if (!act) return;
  event.preventDefault();
  act(tab);
}
