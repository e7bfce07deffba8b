import { FileUp } from "lucide-react";
import { useCallback, useState } from "react";
import { discardUpload, uploadFile } from "../api/routes";
import type { Encoding, Schemas } from "../api/types";
import { bytes, counted } from "../lib/numbers";
import { useAsync } from "../lib/useAsync";
import { Check, SelectField } from "../ui/fields";
import { Notes, Reason, Spinner } from "../ui/messages";
import { type TableColumn, VirtualTable } from "../ui/VirtualTable";
import { EncodingFields, useSubjects } from "./EncodingFields";
import { Footer, useIsReadOnly } from "./Footer";
import { DestinationFields, PARTITIONERS, partitionerOf } from "./fields";
import type { Panel } from "./panels";
import { useMistake, useSend } from "./useSend";
import { sendLabel } from "./words";

type Upload = Schemas["Upload"];

const FORMS = {
  lines: "A value on each line",
  jsonl: "JSON Lines",
  json: "JSON",
  csv: "CSV",
  edn: "EDN",
  archive: "Archive",
} satisfies Record<Upload["form"], string>;

/** Until they are made, they follow from the kind of file. */
interface Choices {
  partition?: string;
  keepTimestamp?: boolean;
  keepSchemaIds?: boolean;
}

const NO_ENCODINGS: Record<"key" | "value", Encoding> = { key: {}, value: {} };

/** The server holds the file for as long as it is chosen here. */
function useUpload(file: File | undefined, form: string) {
  const upload = useCallback(
    async (signal: AbortSignal) => {
      const held = file && (await uploadFile(file, form, signal));
      // If this fails, the server forgets the file by itself.
      if (held) signal.addEventListener("abort", () => discardUpload(held.id).catch(() => {}));
      return held;
    },
    [file, form],
  );
  return useAsync(upload);
}

/** Sends the records of a file, after a preview. */
export function ImportPanel({ panel }: { panel: Panel }) {
  const { to } = panel;
  const [file, setFile] = useState<File>();
  const [form, setForm] = useState("");
  const { value: upload, error } = useUpload(file, form);
  const [encodings, setEncodings] = useState(NO_ENCODINGS);
  const subjects = { key: useSubjects(to, "key"), value: useSubjects(to, "value") };
  const isArchive = upload?.form === "archive";
  const [chosen, setChosen] = useState<Choices>({});
  const {
    partition = isArchive ? "same" : "murmur2",
    keepTimestamp = isArchive,
    keepSchemaIds = false,
  } = chosen;
  const send = useSend("import", panel.id);
  const isReadOnly = useIsReadOnly(to.cluster);

  const request = upload && {
    file: upload.id,
    topic: to.topic,
    ...(!isArchive && encodings),
    partitioner: partitionerOf(partition),
    keep_partition: chosen.partition ? partition === "same" : undefined,
    keep_timestamp: keepTimestamp,
    keep_schema_ids: keepSchemaIds,
  };
  const isReady = to.topic !== "" && !isReadOnly && Boolean(upload?.count);
  const isUntried = !send.isRunning && !send.report;
  const mistake = useMistake("import", to.cluster, isReady && isUntried ? request : undefined);
  const again = send.report?.acknowledged ? " again" : "";
  const choose = (file: File | undefined) => {
    if (!file) return;
    setFile(file);
    setForm("");
    send.clear();
  };

  return (
    <>
      <fieldset className="dock-body" disabled={send.isRunning}>
        <DestinationFields panel={panel} />
        <label className="drop">
          <FileUp />
          <strong className="clip">{file?.name ?? "Choose a file, or drop it here"}</strong>
          <span className="muted">
            {file ? bytes(file.size) : "JSON, JSON Lines, CSV, EDN, plain lines or a ksift archive"}
          </span>
          <input
            type="file"
            aria-label="File to import"
            onChange={({ target }) => {
              choose(target.files?.[0]);
              // So that the same file can be chosen again once it is mended.
              target.value = "";
            }}
          />
        </label>
        {file && (
          <SelectField
            label="The file holds"
            choices={[["", "What its name says"], ...Object.entries(FORMS)]}
            value={upload?.form ?? form}
            error={error?.message}
            onChange={setForm}
          />
        )}
        {file && !upload && !error && (
          <p className="inline muted">
            <Spinner /> Reading the whole file
          </p>
        )}
        {upload && <Preview upload={upload} />}
        {/* A report has them too. */}
        {upload && !send.report && <Notes notices={upload.notices} />}
        {upload && (
          <div className="part">
            {!isArchive &&
              (["key", "value"] as const).map((part) => (
                <EncodingFields
                  key={part}
                  {...{ to, part }}
                  subjects={subjects[part]}
                  auto={["As the file says", "The file's, or the topic's own"]}
                  encoding={encodings[part]}
                  onChange={(encoding) => setEncodings({ ...encodings, [part]: encoding })}
                />
              ))}
            <SelectField
              label="Partition"
              choices={[["same", "As the file says"], ...PARTITIONERS]}
              value={partition}
              onChange={(partition) => setChosen({ ...chosen, partition })}
            />
            <Check
              checked={keepTimestamp}
              onChange={(keepTimestamp) => setChosen({ ...chosen, keepTimestamp })}
            >
              Keep the file's timestamps
            </Check>
            {isArchive && (
              <Check
                checked={keepSchemaIds}
                onChange={(keepSchemaIds) => setChosen({ ...chosen, keepSchemaIds })}
              >
                Keep schema ids, without asking the registry
              </Check>
            )}
          </div>
        )}
      </fieldset>
      <Footer
        cluster={to.cluster}
        send={send}
        unit={isArchive ? "Record" : "Line"}
        label={sendLabel("Send", upload ? counted(upload.count, "record") : "a file", to) + again}
        onStart={isReady && request ? () => send.start(to.cluster, request) : undefined}
      >
        {mistake && <Reason text={mistake.message} />}
      </Footer>
    </>
  );
}

function cell(text: string | undefined) {
  if (text) return <span className="mono clip">{text}</span>;
  return <span className="absent">{text === undefined ? "null" : "empty"}</span>;
}

function Preview({ upload: { form, count, first } }: { upload: Upload }) {
  const columns: TableColumn<Upload["first"][number]>[] = [
    { label: form === "archive" ? "Record" : "Line", cell: ({ number }) => number },
    { label: "Key", isText: true, cell: ({ key }) => cell(key) },
    { label: "Value", isText: true, cell: ({ value }) => cell(value) },
    { label: "Headers", cell: ({ headers }) => headers },
  ];
  return (
    <div className="part preview">
      <h2 className="caption">
        {count > first.length ? `The first ${first.length} of ` : ""}
        {counted(count, "record")}
      </h2>
      {count > 0 && <VirtualTable label="Preview" columns={columns} items={first} />}
    </div>
  );
}
