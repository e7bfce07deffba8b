import { RefreshCw } from "lucide-react";
import { listFormats, listSubjects } from "../api/routes";
import { refresh, useClusterFact } from "../lib/cache";
import { counted } from "../lib/numbers";
import { useTabState } from "../tabs/Tab";
import { useSession } from "../team/session";
import { Button } from "../ui/Button";
import { SegmentedField, SelectField } from "../ui/fields";
import type { Form } from "./form";
import { Setting } from "./Setting";
import { useForm } from "./useErrors";

const FORMATS = [
  ["key_format", "Key"],
  ["value_format", "Value"],
  ["header_format", "Headers"],
] as const;

const POISON = [
  ["retain", "Show"],
  ["drop", "Leave out"],
  ["only", "Only these"],
] as const;

function summary(form: Form): string {
  const chosen = FORMATS.filter(([name]) => form[name] !== "auto").map(
    ([name, label]) => `${label.toLowerCase()} ${form[name]}`,
  );
  const poison = { retain: "", drop: ", no undecodable", only: ", only undecodable" }[form.poison];
  return (chosen.join(", ") || "Auto") + (poison ?? "");
}

export function FormatSetting() {
  const { form } = useForm();
  const fields = ["key_format", "value_format", "header_format", "poison"] as const;
  return (
    <Setting name="Formats" value={summary(form)} fields={fields} width={400}>
      {() => <FormatFields />}
    </Setting>
  );
}

function FormatFields() {
  const { bind } = useForm();
  const cluster = useTabState((state) => state.cluster);
  const formats = useClusterFact(listFormats, cluster).value?.formats ?? [];
  const offered = useSession(({ session }) => session?.formats);
  const choices = (field: string) => {
    const only = { key_format: offered?.keys, value_format: offered?.values }[field];
    return (only?.length ? only : formats).map((name) => [name, name] as const);
  };
  return (
    <>
      <div className="triple">
        {FORMATS.map(([name, label]) => (
          <SelectField key={name} label={label} choices={choices(name)} {...bind(name)} />
        ))}
      </div>
      <SegmentedField label="Undecodable (poison) records" choices={POISON} {...bind("poison")} />
      <Subjects cluster={cluster} />
    </>
  );
}

function Subjects({ cluster }: { cluster: string }) {
  const topics = useTabState((state) => state.form.topics);
  const { value, error } = useClusterFact(listSubjects, cluster);
  const own = value?.subjects.filter((subject) =>
    topics.some((topic) => subject === `${topic}-key` || subject === `${topic}-value`),
  );
  return (
    <div className="inline">
      <p className={error ? "field-error" : "field-hint"}>
        {error?.message}
        {value && `${counted(value.subjects.length, "subject")} in the registry`}
        {own && own.length > 0 && `, including ${own.join(", ")}`}
      </p>
      <Button look="quiet" icon={RefreshCw} onClick={refresh}>
        Refresh
      </Button>
    </div>
  );
}
