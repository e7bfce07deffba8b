import { KeyRound, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useServer } from "../api/access";
import { SERVER_LOST } from "../api/http";
import { connect } from "../api/streams";
import { ClusterForm } from "../clusters/ClusterForm";
import { loadClusters, useClusters } from "../clusters/store";
import { ExportTray } from "../export/ExportTray";
import { refresh } from "../lib/cache";
import { TabContext, useTabState } from "../tabs/Tab";
import { restoreWorkspace, useWorkspace } from "../tabs/workspace";
import { Door } from "../team/Door";
import { loadShared } from "../team/library";
import { loadSession, useSession } from "../team/session";
import { Button, LinkButton } from "../ui/Button";
import { Blank, Notice } from "../ui/messages";
import { Toast } from "../ui/toast";
import { Header } from "./Header";
import { SearchPage } from "./SearchPage";
import "./shell.css";

const RESTARTED =
  "Open the address that ksift printed when it started. It holds the key for this launch.";

/** Asks the server for its clusters, at first and after it was lost. */
export async function reach() {
  const session = await loadSession();
  if (session && !session.user?.clusters.length) return;
  const first = (await loadClusters())?.[0];
  if (!first) return;
  if (session) loadShared().catch(() => {});
  void connect();
  if (useWorkspace.getState().active) refresh();
  else restoreWorkspace(first.name);
}

export function App() {
  const active = useWorkspace((workspace) => workspace.active);
  const { session } = useSession();
  const isShutOut = session && !session.user?.clusters.length;
  return (
    <div className="app">
      {active && !isShutOut ? (
        <TabContext value={active}>
          <Connected />
        </TabContext>
      ) : (
        <>
          <Header />
          <main className="entrance">{isShutOut ? <Door session={session} /> : <Entrance />}</main>
        </>
      )}
      <ExportTray />
      <Toast />
    </div>
  );
}

function Connected() {
  const cluster = useTabState((state) => state.cluster);
  const server = useServer((server) => server.state);
  const error = useClusters((clusters) => clusters.error);
  const trouble = {
    reached: error,
    lost: SERVER_LOST.message,
    unauthorized: `ksift was restarted. ${RESTARTED}`,
  }[server];
  return (
    <>
      <Header cluster={cluster} />
      {trouble && (
        <Notice tone="danger" action={<LinkButton onClick={reach}>Retry</LinkButton>}>
          {trouble}
        </Notice>
      )}
      <SearchPage cluster={cluster} />
    </>
  );
}

/** What is shown until there is a cluster to search. */
function Entrance(): ReactNode {
  const server = useServer((server) => server.state);
  const { clusters, error } = useClusters();
  const retry = <Button onClick={reach}>Retry</Button>;
  if (server === "unauthorized") {
    return (
      <Blank failed icon={KeyRound} title="This page needs its key" actions={retry}>
        <p>{RESTARTED}</p>
      </Blank>
    );
  }
  if (!clusters && error) {
    return (
      <Blank failed icon={Unplug} title="ksift cannot be reached" actions={retry}>
        <p>{error}</p>
      </Blank>
    );
  }
  if (clusters?.length !== 0) return null;
  return (
    <div className="card stack">
      <div>
        <h2>Connect to Kafka</h2>
        <p className="muted">
          Reading leaves no trace: no group is joined and no offset is committed. To try ksift
          without a cluster, run <code>ksift demo</code>.
        </p>
      </div>
      {error && <p className="field-error sentence">{error}</p>}
      <ClusterForm />
    </div>
  );
}
