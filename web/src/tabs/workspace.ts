// The open tabs, and their tie to the address bar: the address is the query of the one in view.
import { create } from "zustand";
import { BLANK } from "../query/form";
import { type Link, readLink, writeLink } from "../query/link";
import { shownZone, Tab } from "./Tab";

const SESSION_KEY = "ksift.tabs";

interface Workspace {
  tabs: Tab[];
  active?: Tab;
}

export const useWorkspace = create<Workspace>(() => ({ tabs: [] }));

export function addressOf(link: Link): string {
  return new URL(writeLink(link, shownZone()), location.href).href;
}

/** Set while an address is being shown, which must not make a new entry in the history. */
let following = false;

function record(entry: "new" | "same") {
  const { tabs, active } = useWorkspace.getState();
  const links = tabs.map((tab) => writeLink(tab.link, shownZone()));
  sessionStorage.setItem(
    SESSION_KEY,
    JSON.stringify({ links, at: active && tabs.indexOf(active) }),
  );
  const address = active ? addressOf(active.link) : location.pathname;
  const isNew = entry === "new" && !following && address !== location.href;
  history[isNew ? "pushState" : "replaceState"]({ tab: active?.id }, "", address);
}

function add(link: Link): Tab {
  const tab = new Tab(link);
  tab.store.subscribe((now, before) => {
    if (now.run !== before.run || now.cluster !== before.cluster) record("new");
  });
  useWorkspace.setState(({ tabs }) => ({ tabs: [...tabs, tab] }));
  return tab;
}

export function activate(tab: Tab | undefined) {
  useWorkspace.setState({ active: tab });
  record("same");
}

export function openTab(link: Link) {
  const tab = add({ cluster: link.cluster, form: BLANK });
  useWorkspace.setState({ active: tab });
  tab.show(link);
  record("same");
}

export function openBlankTab(cluster: string) {
  openTab({ cluster, form: BLANK });
}

/** Runs a tab's search in another, so that the first can stay as it is. */
export function duplicateTab({ state: { cluster, form } }: Tab) {
  openTab({ cluster, form });
}

/** Shows a search in the tab in view, unless that would end a live stream. */
export function showLink(link: Link) {
  const { active } = useWorkspace.getState();
  if (active && !active.isLive) active.show(link);
  else openTab(link);
}

/** Closes tabs and ends their work. If none is left, a new one opens on `cluster`, if given. */
export function closeTabs(closes: (tab: Tab) => boolean, cluster: string | undefined) {
  const { tabs, active } = useWorkspace.getState();
  const rest = tabs.filter((tab) => !closes(tab));
  for (const tab of tabs.filter(closes)) tab.state.run?.dispose();
  useWorkspace.setState({ tabs: rest });
  const neighbour = rest[Math.min(tabs.indexOf(active as Tab), rest.length - 1)];
  if (rest.length === 0 && cluster) openBlankTab(cluster);
  else activate(active && rest.includes(active) ? active : neighbour);
}

export function stepTab(step: number) {
  const { tabs, active } = useWorkspace.getState();
  activate(tabs.at((tabs.indexOf(active as Tab) + step) % tabs.length));
}

/** Results stay with their cluster, so a tab that has some is left as it is. */
export function switchCluster(cluster: string) {
  const { active } = useWorkspace.getState();
  if (active?.state.cluster === cluster) return;
  if (active && !active.state.run) active.show({ cluster, form: BLANK });
  else openBlankTab(cluster);
}

function follow(tab: Tab, link: Link) {
  following = true;
  useWorkspace.setState({ active: tab });
  tab.show(link);
  record("same");
  following = false;
}

/** Reopens the tabs from before a reload. Only the address's search runs; the others wait. */
export function restoreWorkspace(firstCluster: string) {
  const session: { links: string[]; at?: number } = JSON.parse(
    sessionStorage.getItem(SESSION_KEY) ?? '{"links":[]}',
  );
  const tabs = session.links.map((link) => add(readLink(link, shownZone())));
  const link = readLink(location.search, shownZone());
  const tab = tabs[session.at ?? 0] ?? add(link);
  follow(tab, { ...link, cluster: link.cluster || firstCluster });
}

window.addEventListener("popstate", ({ state }) => {
  const { tabs, active } = useWorkspace.getState();
  const tab = tabs.find(({ id }) => id === state?.tab) ?? active;
  // A fragment is a new launch's token, which changes nothing about the search.
  if (!tab || location.hash) return;
  if (addressOf(tab.link) === location.href) activate(tab);
  else follow(tab, readLink(location.search, shownZone()));
});
