import { CircleAlert, ListFilter } from "lucide-react";
import { useClusters } from "../clusters/store";
import { useAsync } from "../lib/useAsync";
import { hasSource, sourceLabel } from "../query/form";
import { QueryBar } from "../query/QueryBar";
import { Sharing } from "../query/Sharing";
import { Results } from "../results/Results";
import { usePanels } from "../send/panels";
import { useTab, useTabState } from "../tabs/Tab";
import { TabStrip } from "../tabs/TabStrip";
import { Sidebar } from "../topics/Sidebar";
import { Button } from "../ui/Button";
import { Blank } from "../ui/messages";
import { toast } from "../ui/toast";
import { useLayout } from "./layout";

/** React's `lazy` would take the whole page down if the server were gone. */
const loadDock = () =>
  import("../send/Dock").catch(() => {
    usePanels.setState({ panels: [] });
    toast("The panel cannot be loaded. Check that ksift is running, and reload the page.");
  });

export function SearchPage({ cluster }: { cluster: string }) {
  const tab = useTab();
  const run = useTabState((state) => state.run);
  const isKnown = useClusters((state) => state.clusters?.some(({ name }) => name === cluster));
  const hasSidebar = useLayout((layout) => layout.sidebar);
  const hasPanels = usePanels(({ panels }) => panels.length > 0);
  const Dock = useAsync(hasPanels ? loadDock : undefined).value?.Dock;
  return (
    <div className="page">
      {hasSidebar && isKnown && <Sidebar key={cluster} cluster={cluster} />}
      <main>
        <TabStrip>{isKnown && <Sharing />}</TabStrip>
        {isKnown ? (
          <>
            <QueryBar key={`tab ${tab.id}`} />
            {run ? <Results key={`run ${run.id}`} run={run} /> : <NotRun />}
          </>
        ) : (
          <UnknownCluster name={cluster} />
        )}
      </main>
      {Dock && <Dock />}
    </div>
  );
}

function NotRun() {
  const tab = useTab();
  const form = useTabState((state) => state.form);
  if (hasSource(form)) {
    return (
      <Blank
        icon={ListFilter}
        title="This search has not run yet"
        actions={<Button onClick={() => tab.start(false)}>Search {sourceLabel(form)}</Button>}
      />
    );
  }
  return (
    <Blank icon={ListFilter} title="Choose a topic to see its newest records">
      <p>Tick several to search them together, or pick them by regex or by consumer group.</p>
      <p>
        <kbd>t</kbd> finds a topic, and <kbd>?</kbd> lists all shortcuts.
      </p>
    </Blank>
  );
}

/** A link from someone who gave the cluster another name. */
function UnknownCluster({ name }: { name: string }) {
  const tab = useTab();
  const clusters = useClusters((state) => state.clusters);
  const actions = clusters?.map(({ name: cluster }) => (
    <Button key={cluster} onClick={() => tab.show({ ...tab.link, cluster })}>
      Search on {cluster}
    </Button>
  ));
  return (
    <Blank failed icon={CircleAlert} title={`No cluster is named ${name}`} actions={actions}>
      <p>Run this search on one of yours, or add the cluster from the menu above.</p>
    </Blank>
  );
}
