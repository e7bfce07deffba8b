import { Bookmark, RefreshCw, Trash2 } from "lucide-react";
import { useMemo, useState } from "react";
import { listGroups, listTopics } from "../api/routes";
import { refresh, useClusterFact } from "../lib/cache";
import type { Loaded } from "../lib/useAsync";
import { readLink } from "../query/link";
import { deleteSearch, useMemory } from "../query/memory";
import { shownZone, useTab } from "../tabs/Tab";
import { showLink } from "../tabs/workspace";
import { useShared } from "../team/library";
import { Button, IconButton } from "../ui/Button";
import { Segmented } from "../ui/fields";
import { Message, Spinner } from "../ui/messages";
import { ChoiceList } from "./ChoiceList";
import { groupChoices, topicChoices } from "./choices";
import "./sidebar.css";

const LISTS = [
  ["topic", "Topics"],
  ["group", "Groups"],
] as const;

export function Sidebar({ cluster }: { cluster: string }) {
  const tab = useTab();
  const [list, setList] = useState<"topic" | "group">(tab.state.form.group ? "group" : "topic");
  return (
    <nav className="sidebar" aria-label="Topics and saved searches">
      <div className="inline sidebar-head">
        <Segmented label="Choose topics by" choices={LISTS} value={list} onChange={setList} />
        <IconButton
          label="Refresh topics, partitions and subjects"
          icon={RefreshCw}
          onClick={refresh}
        />
      </div>
      {list === "topic" ? <Topics cluster={cluster} /> : <Groups cluster={cluster} />}
      <SavedSearches cluster={cluster} />
    </nav>
  );
}

function Topics({ cluster }: { cluster: string }) {
  const loaded = useClusterFact(listTopics, cluster);
  const [typed, setTyped] = useState("");
  const choices = useMemo(
    () => topicChoices(loaded.value?.topics ?? [], typed.trim()),
    [loaded.value, typed],
  );
  return (
    <ChoiceList noun="topic" choices={choices} typed={typed} onType={setTyped}>
      <NoChoices noun="topic" loaded={loaded} typed={typed} />
    </ChoiceList>
  );
}

function Groups({ cluster }: { cluster: string }) {
  const loaded = useClusterFact(listGroups, cluster);
  const [typed, setTyped] = useState("");
  const choices = useMemo(
    () => groupChoices(loaded.value?.groups ?? [], typed.trim()),
    [loaded.value, typed],
  );
  const error = loaded.value?.errors[0];
  return (
    <>
      <ChoiceList noun="group" choices={choices} typed={typed} onType={setTyped}>
        <NoChoices noun="group" loaded={loaded} typed={typed} />
      </ChoiceList>
      {error && <p className="field-error sidebar-note">Groups may be missing: {error}</p>}
    </>
  );
}

function NoChoices({
  noun,
  loaded,
  typed,
}: {
  noun: string;
  loaded: Loaded<unknown>;
  typed: string;
}) {
  if (loaded.error) {
    return (
      <>
        <p className="field-error" role="alert">
          <Message text={loaded.error.message} />
        </p>
        <Button onClick={loaded.retry}>Retry</Button>
      </>
    );
  }
  if (!loaded.value) {
    return (
      <p className="inline">
        <Spinner /> Loading {noun}s
      </p>
    );
  }
  return (
    <p>
      {typed ? `No ${noun} has this in its name.` : `This cluster has no ${noun} that you may see.`}
    </p>
  );
}

function SavedSearches({ cluster }: { cluster: string }) {
  const own = useMemory((memory) => memory.saved);
  const shared = useShared((library) => library.searches);
  const saved = [...own, ...shared.filter(({ name }) => own.every((it) => it.name !== name))];
  if (saved.length === 0) return null;
  return (
    <div className="saved">
      <h2 className="caption">Saved searches</h2>
      <ul>
        {saved.map(({ name, link: address }, at) => {
          const read = readLink(address, shownZone());
          const link = { ...read, cluster: read.cluster || cluster };
          return (
            <li key={name} className="choice">
              <button
                type="button"
                className="inline clip"
                title={name}
                onClick={() => showLink(link)}
              >
                <Bookmark className="muted" />
                <span className="clip">{name}</span>
                {link.cluster !== cluster && <span className="choice-count">{link.cluster}</span>}
              </button>
              {at < own.length ? (
                <IconButton
                  label={`Delete ${name}`}
                  icon={Trash2}
                  onClick={() => deleteSearch(name)}
                />
              ) : (
                <span className="choice-count shared">shared</span>
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
