import { Ban, ChevronsDownUp, ChevronsUpDown, EyeOff } from "lucide-react";
import { useMemo, useState } from "react";
import type { PartName, Row } from "../api/types";
import { showSize, useDisplay } from "../display/settings";

import { formatLabel, marksOf, pairs, placeId } from "../results/row";
import type { Run } from "../run/Run";
import { MaskedFields, useMaskedFields } from "../team/masked";
import { Button, IconButton, LinkButton } from "../ui/Button";
import { Marked } from "../ui/Marked";
import { Badge, Blank, Message, Notice, Spinner } from "../ui/messages";
import { HexView } from "./BytesPanel";
import { TextView } from "./TextView";

const COLLAPSED_LENGTH = 300;

/** The untrimmed record. */
export interface Whole {
  row?: Row;
  error?: Error;
  isLoading: boolean;
  load: () => void;
}

interface Props {
  run: Run;
  row: Row;
  name: PartName;
  whole: Whole;
  finding: RegExp | undefined;
}

/** A record's key or value. */
export function PartPanel({ run, row, name, whole, finding }: Props) {
  const display = useDisplay();
  const [expanded, setExpanded] = useState<string>();
  const part = row[name];
  const marks = useMemo(() => marksOf(part, finding), [part, finding]);
  const size = showSize(part.size, display.sizes);
  const masked = useMaskedFields(run.cluster, row.topic, name);

  if (part.format === "withheld") {
    return (
      <Blank icon={EyeOff} title={`The ${name} is withheld`}>
        <p>
          <Message text={part.error} />
        </p>
      </Blank>
    );
  }
  if (part.kind === "null") {
    return (
      <Blank icon={Ban} title={`The ${name} is null`}>
        <p>
          {name === "value"
            ? "On a compacted topic this is a tombstone: it deletes its key."
            : "The record was sent without one."}
        </p>
      </Blank>
    );
  }
  if (part.size === 0) {
    return (
      <Blank icon={Ban} title={`The ${name} is empty`}>
        <p>It has zero bytes, which is not the same as null.</p>
      </Blank>
    );
  }
  if (part.kind === "bytes") {
    return (
      <>
        <Notice tone={part.error ? "danger" : undefined}>
          {part.error ? (
            <strong>This {name} cannot be decoded. </strong>
          ) : (
            `This ${name} is ${size} of binary data.`
          )}
          <Message text={part.error} />
        </Notice>
        <HexView cluster={run.cluster} row={row} name={name} />
      </>
    );
  }

  const id = placeId(row);
  const isLarge = part.size > display.collapseBytes;
  const trimmed = part.trimmed && <TrimmedNotice whole={whole} what={`This ${name} of ${size}`} />;
  if (isLarge && expanded !== id && !whole.row) {
    return (
      <>
        {trimmed}
        <div className="collapsed-part">
          <p className="mono">
            <Marked
              text={part.text}
              end={Math.min(COLLAPSED_LENGTH, display.collapseBytes)}
              marks={marks}
            />
            …
          </p>
          {part.excerpt && (
            <p className="mono">
              …<Marked text={part.excerpt.text} marks={pairs(part.excerpt.marks)} />…
            </p>
          )}
          <Button
            icon={ChevronsUpDown}
            data-focus="detail"
            tabIndex={0}
            onClick={() => setExpanded(id)}
          >
            Expand {size}
          </Button>
        </div>
      </>
    );
  }
  return (
    <MaskedFields value={masked}>
      {trimmed}
      <TextView
        label={name}
        text={part.text}
        isJson={part.kind === "json"}
        isCut={part.trimmed ?? false}
        style={display[`${name}Style`]}
        marks={marks}
        root={`.${name}`}
      >
        <Badge title={part.schema_id && `Schema ${part.schema_id}`}>{formatLabel(part)}</Badge>
        <span className="muted">{size}</span>
        {isLarge && !whole.row && (
          <IconButton
            label="Collapse"
            icon={ChevronsDownUp}
            onClick={() => setExpanded(undefined)}
          />
        )}
      </TextView>
    </MaskedFields>
  );
}

export function TrimmedNotice({ whole, what }: { whole: Whole; what: string }) {
  const action = whole.isLoading ? (
    <Spinner />
  ) : (
    <LinkButton onClick={whole.load}>Load all</LinkButton>
  );
  return (
    <Notice tone={whole.error ? "danger" : "warning"} action={action}>
      {whole.error?.message ?? `${what} is trimmed.`}
    </Notice>
  );
}
