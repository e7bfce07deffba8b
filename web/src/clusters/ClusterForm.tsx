import { useState } from "react";
import { detailOf, errorText } from "../api/http";
import { addCluster, checkSettings } from "../api/routes";
import type { ApiError, CheckReport } from "../api/types";
import { switchCluster } from "../tabs/workspace";
import { Button } from "../ui/Button";
import { Check, Field, Segmented, SelectField, TextField } from "../ui/fields";
import { Message, Spinner } from "../ui/messages";
import { BLANK_DRAFT, type Draft, INPUTS, settingsOf, usesSasl, usesTls } from "./draft";
import { Report } from "./Report";
import { loadClusters } from "./store";
import "./clusters.css";

const WAYS = [
  ["form", "Fill in a form"],
  ["paste", "Paste properties"],
] as const;

const PROTOCOLS = [
  ["PLAINTEXT", "None"],
  ["SSL", "TLS"],
  ["SASL_SSL", "SASL over TLS"],
  ["SASL_PLAINTEXT", "SASL without TLS"],
] as const;

const MECHANISMS = ["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"].map((name) => [name, name] as const);

type TextName = { [Name in keyof Draft]: string extends Draft[Name] ? Name : never }[keyof Draft];
type Bind = (name: TextName) => { value: string; error?: string; onChange: (text: string) => void };

function inputOf(error: ApiError, draft: Draft): keyof Draft | undefined {
  if (error.field === "name" || error.code === "conflict") return "name";
  if (error.code !== "bad_request") return undefined;
  return draft.way === "paste" ? "pasted" : INPUTS[error.setting ?? ""];
}

/** Adds a cluster, with a test of its settings that saves nothing. */
export function ClusterForm({ onSaved }: { onSaved?: () => void }) {
  const [draft, setDraft] = useState(BLANK_DRAFT);
  const [outcome, setOutcome] = useState<{
    draft: Draft;
    report?: CheckReport;
    error?: ApiError;
  }>();
  const [busy, setBusy] = useState(false);
  const { report, error } =
    outcome?.draft === draft ? outcome : { report: undefined, error: undefined };
  const faulty = error && inputOf(error, draft);
  const edit = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });
  const bind: Bind = (name) => ({
    value: draft[name],
    error: faulty === name ? errorText(error) : undefined,
    onChange: (text) => edit({ [name]: text }),
  });

  const attempt = async (work: () => Promise<CheckReport | undefined>) => {
    setBusy(true);
    setOutcome(undefined);
    setOutcome(
      await work().then(
        (report) => ({ draft, report }),
        (error) => ({ draft, error: detailOf(error) }),
      ),
    );
    setBusy(false);
  };
  const save = async () => {
    const { name } = await addCluster({ name: draft.name.trim(), settings: settingsOf(draft) });
    await loadClusters();
    onSaved?.();
    switchCluster(name);
    return undefined;
  };

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void attempt(save);
      }}
    >
      <Segmented
        label="How to give the settings"
        choices={WAYS}
        value={draft.way}
        onChange={(way) => edit({ way })}
      />
      <TextField label="Name" placeholder="staging" autoFocus {...bind("name")} />
      {draft.way === "form" ? (
        <Inputs draft={draft} bind={bind} />
      ) : (
        <TextArea
          label="Properties"
          hint="As for the Java client or librdkafka."
          placeholder={"bootstrap.servers=localhost:9092\nsecurity.protocol=SASL_SSL"}
          rows={9}
          {...bind("pasted")}
        />
      )}
      <Check checked={draft.readOnly} onChange={(readOnly) => edit({ readOnly })}>
        Read-only: never write to this cluster
      </Check>
      {report && <Report report={report} />}
      {error && !faulty && (
        <p className="field-error" role="alert">
          <Message text={errorText(error)} />
        </p>
      )}
      <div className="inline form-buttons">
        {busy && <Spinner />}
        <Button disabled={busy} onClick={() => attempt(() => checkSettings(settingsOf(draft)))}>
          Test
        </Button>
        <Button look="primary" type="submit" disabled={busy}>
          Save and open
        </Button>
      </div>
    </form>
  );
}

function Inputs({ draft, bind }: { draft: Draft; bind: Bind }) {
  return (
    <>
      <div className="pair">
        <TextField label="Bootstrap servers" placeholder="localhost:9092" {...bind("bootstrap")} />
        <SelectField label="Security" choices={PROTOCOLS} {...bind("protocol")} />
      </div>
      {usesSasl(draft) && (
        <div className="triple">
          <SelectField label="Mechanism" choices={MECHANISMS} {...bind("mechanism")} />
          <TextField label="User" {...bind("user")} />
          <TextField label="Password" type="password" {...bind("password")} />
        </div>
      )}
      {usesTls(draft) && (
        <TextArea
          label="Certificate authority (optional)"
          hint="In PEM. For client certificates, OAuth and the rest, paste properties."
          placeholder="-----BEGIN CERTIFICATE-----"
          rows={2}
          {...bind("authority")}
        />
      )}
      <TextField
        label="Schema Registry (optional)"
        placeholder="http://localhost:8081"
        {...bind("registry")}
      />
      {draft.registry && (
        <div className="pair">
          <TextField label="Registry user" {...bind("registryUser")} />
          <TextField label="Registry password" type="password" {...bind("registryPassword")} />
        </div>
      )}
    </>
  );
}

interface TextAreaProps extends ReturnType<Bind> {
  label: string;
  hint: string;
  placeholder: string;
  rows: number;
}

function TextArea({ label, hint, error, onChange, ...rest }: TextAreaProps) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <textarea
          className="input mono"
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}
