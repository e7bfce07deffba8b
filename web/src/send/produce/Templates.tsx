import { FileText, Trash2 } from "lucide-react";
import { useState } from "react";
import { detailOf } from "../../api/http";
import type { Template } from "../../api/types";
import { showTime } from "../../display/time";
import { useAsync } from "../../lib/useAsync";
import { templateStore } from "../../team/library";
import { Button, IconButton } from "../../ui/Button";
import { TextField } from "../../ui/fields";
import { Badge, Reason } from "../../ui/messages";
import { Dropdown, Trigger } from "../../ui/overlays";
import { toast } from "../../ui/toast";

interface Props {
  current: () => Template;
  /** Absent where the record cannot be replaced. */
  onLoad?: (template: Template) => void;
}

/** Saved records, which all clusters and topics share. */
export function Templates(props: Props) {
  const [name, setName] = useState("");
  const trigger = (
    <Trigger>
      <FileText /> Templates
    </Trigger>
  );
  return (
    <Dropdown label="Templates" width={360} align="end" trigger={trigger}>
      {(close) => <List {...props} {...{ name, setName, close }} />}
    </Dropdown>
  );
}

interface ListProps extends Props {
  name: string;
  setName: (name: string) => void;
  close: () => void;
}

function List({ current, onLoad, name: typed, setName, close }: ListProps) {
  const store = templateStore();
  const { value, error: unlisted, retry } = useAsync(store.list);
  const [suggested] = useState(() =>
    showTime(Date.now(), "local").slice(0, 19).replace(/\W/g, "-"),
  );
  const [question, setQuestion] = useState<{
    verb: string;
    name: string;
    act: () => Promise<void>;
  }>();
  const [error, setError] = useState<Error>();
  const attempt = (work: () => Promise<void>) => {
    setQuestion(undefined);
    setError(undefined);
    work().catch(setError);
  };
  const load = async (name: string) => {
    onLoad?.(await store.load(name));
    setName(name);
    close();
  };
  const save = async (overwrite: boolean): Promise<void> => {
    const name = typed.trim() || `template-${suggested}`;
    try {
      await store.save({ name, template: current(), overwrite });
    } catch (error) {
      if (detailOf(error).code !== "conflict") throw error;
      return setQuestion({ verb: "Overwrite", name, act: () => save(true) });
    }
    toast(`Saved “${name}”`);
    close();
  };
  const remove = (name: string) =>
    setQuestion({ verb: "Delete", name, act: () => store.remove(name).then(retry) });

  if (question) {
    return (
      <div className="stack">
        <p className="question">
          {question.verb} the template <strong>{question.name}</strong>?
        </p>
        <div className="inline form-buttons">
          <Button autoFocus onClick={() => setQuestion(undefined)}>
            Cancel
          </Button>
          <Button look="danger" onClick={() => attempt(question.act)}>
            {question.verb}
          </Button>
        </div>
      </div>
    );
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => save(false));
      }}
    >
      {onLoad && value?.names.length === 0 && <p className="muted">No template is saved yet.</p>}
      {onLoad && value && value.names.length > 0 && (
        <ul className="templates">
          {value.names.map((name) => (
            <li key={name} className="inline">
              <button type="button" className="menu-item" onClick={() => attempt(() => load(name))}>
                <span className="clip">{name}</span>
              </button>
              {store.isShared(name) ? (
                <Badge>shared</Badge>
              ) : (
                <IconButton label={`Delete ${name}`} icon={Trash2} onClick={() => remove(name)} />
              )}
            </li>
          ))}
        </ul>
      )}
      <TextField
        label="Save this record as"
        hint={`With its formats, nulls and headers, ${store.where}.`}
        placeholder={`template-${suggested}`}
        value={typed}
        onChange={setName}
      />
      {(error ?? unlisted) && <Reason text={(error ?? unlisted)?.message} />}
      <Button look="primary" className="push" type="submit">
        Save
      </Button>
    </form>
  );
}
