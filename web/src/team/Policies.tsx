import { useState } from "react";
import { tryPolicies } from "../api/routes";
import type { Schemas } from "../api/types";
import { useWorkspace } from "../tabs/workspace";
import { Button } from "../ui/Button";
import { Field, SegmentedField, TextField } from "../ui/fields";
import { Message } from "../ui/messages";
import { useAccess } from "./session";

const PARTS = [
  ["value", "Value"],
  ["key", "Key"],
  ["headers", "Headers"],
] as const;

/** The data policies that cover what a search read. */
export function AppliedPolicies({ cluster, topics }: { cluster: string; topics: string[] }) {
  const policies = useAccess(cluster, topics)?.policies ?? [];
  if (policies.length === 0) return null;
  return (
    <section className="stack" aria-label="Data policies">
      <h3 className="caption">Data policies</h3>
      <PolicyTable policies={policies} />
      <p className="muted">Searches and filters see these fields only as they are shown.</p>
    </section>
  );
}

function PolicyTable({ policies }: { policies: Schemas["Policy"][] }) {
  return (
    <table className="facts">
      <thead>
        <tr>
          {["Policy", "Category", "Part", "Fields", "Redaction"].map((label) => (
            <th key={label}>{label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {policies.map((policy) => (
          <tr key={JSON.stringify(policy)}>
            <td>{policy.name}</td>
            <td>{policy.category}</td>
            <td>{policy.part}</td>
            <td>
              {policy.fields.length > 0 ? <code>{policy.fields.join(", ")}</code> : "All of it"}
            </td>
            <td>{policy.redaction}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Shows an admin a sample as users would see it. */
export function PolicyTrial({ cluster }: { cluster: string }) {
  const [topic, setTopic] = useState(useWorkspace.getState().active?.state.form.topics[0] ?? "");
  const [part, setPart] = useState<Schemas["PartName"]>("value");
  const [sample, setSample] = useState("");
  const [{ result, error }, setOutcome] = useState<{
    result?: Schemas["TrialResult"];
    error?: Error;
  }>({});
  return (
    <form
      className="stack"
      onChange={() => setOutcome({})}
      onSubmit={(event) => {
        event.preventDefault();
        tryPolicies({ cluster, topic, part, sample }).then(
          (result) => setOutcome({ result }),
          (error) => setOutcome({ error }),
        );
      }}
    >
      <div className="pair">
        <TextField label="Topic" required value={topic} onChange={setTopic} />
        <SegmentedField label="Part" choices={PARTS} value={part} onChange={setPart} />
      </div>
      <Field
        label="Sample"
        hint={part === "headers" ? "One header, as NAME=VALUE." : "JSON, or plain text."}
      >
        {(control) => (
          <textarea
            {...control}
            className="input mono"
            rows={5}
            spellCheck={false}
            value={sample}
            onChange={(event) => setSample(event.target.value)}
          />
        )}
      </Field>
      <Button look="primary" className="push" type="submit">
        Mask it
      </Button>
      {error && (
        <p className="field-error" role="alert">
          <Message text={error.message} />
        </p>
      )}
      {result && (
        <section className="stack" aria-label="As users see it">
          <h3 className="caption">As users see it</h3>
          <pre className="mono trial">{result.shown}</pre>
          {result.policies.length > 0 ? (
            <PolicyTable policies={result.policies} />
          ) : (
            <p className="muted">No policy covers this topic.</p>
          )}
        </section>
      )}
    </form>
  );
}
