import { ChevronDown, Database } from "lucide-react";
import { useCallback, useState } from "react";
import { checkCluster, removeCluster } from "../api/routes";
import { refresh } from "../lib/cache";
import { useAsync } from "../lib/useAsync";
import { closeTabs, switchCluster } from "../tabs/workspace";
import { useSession } from "../team/session";
import { Button } from "../ui/Button";
import { Badge, Spinner } from "../ui/messages";
import { Menu, MenuItem, MenuSeparator, Modal, Trigger } from "../ui/overlays";
import { ClusterForm } from "./ClusterForm";
import { Report } from "./Report";
import { loadClusters, useClusters } from "./store";

const READ_ONLY = <Badge tone="warning">read-only</Badge>;

/** Names the cluster in view, and switches to another. */
export function ClusterMenu({ cluster: name }: { cluster: string }) {
  const clusters = useClusters((state) => state.clusters) ?? [];
  const cluster = clusters.find((other) => other.name === name);
  const [dialog, setDialog] = useState<"add" | "test" | "remove">();
  const isOwn = useSession(({ session }) => !session);
  const close = () => setDialog(undefined);
  const trigger = (
    <Trigger className="chip">
      <Database />
      <span className="unseen">Cluster</span>
      <strong className="clip">{name}</strong>
      {cluster?.read_only && READ_ONLY}
      <ChevronDown />
    </Trigger>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {clusters.map((other) => (
          <MenuItem
            key={other.name}
            label={other.name}
            chosen={other === cluster}
            onAction={() => switchCluster(other.name)}
          >
            {other.name}
            {other.read_only && READ_ONLY}
            {other.bootstrap !== other.name && (
              <span className="muted clip">{other.bootstrap}</span>
            )}
          </MenuItem>
        ))}
        {isOwn && <MenuSeparator />}
        {isOwn && <MenuItem label="Add a cluster…" onAction={() => setDialog("add")} />}
        {isOwn && cluster && (
          <MenuItem label="Test the connection" onAction={() => setDialog("test")} />
        )}
        {cluster?.saved && (
          <MenuItem label={`Remove ${name}…`} onAction={() => setDialog("remove")} />
        )}
      </Menu>
      {dialog === "add" && (
        <Modal title="Add a cluster" width={560} onClose={close}>
          <ClusterForm onSaved={close} />
        </Modal>
      )}
      {dialog === "test" && (
        <Modal title={`Connection to ${name}`} width={620} onClose={close}>
          <Test name={name} />
        </Modal>
      )}
      {dialog === "remove" && (
        <Modal title={`Remove ${name}?`} width={420} onClose={close}>
          <Removal name={name} onClose={close} />
        </Modal>
      )}
    </>
  );
}

function Test({ name }: { name: string }) {
  const { value, error } = useAsync(
    useCallback((signal: AbortSignal) => checkCluster(name, signal), [name]),
  );
  if (value) return <Report report={value} />;
  if (error) return <p className="field-error">{error.message}</p>;
  return (
    <p className="inline muted">
      <Spinner /> Testing
    </p>
  );
}

function Removal({ name, onClose }: { name: string; onClose: () => void }) {
  const [error, setError] = useState<Error>();
  const remove = async () => {
    await removeCluster(name);
    onClose();
    const rest = await loadClusters();
    closeTabs((tab) => tab.state.cluster === name, rest?.[0]?.name);
    refresh();
  };
  return (
    <>
      <p>ksift forgets its settings and closes its tabs. Nothing in Kafka changes.</p>
      {error && <p className="field-error">{error.message}</p>}
      <div className="inline form-buttons">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="danger" onClick={() => remove().catch(setError)}>
          Remove
        </Button>
      </div>
    </>
  );
}
