import { Ban } from "lucide-react";
import { useState } from "react";
import type { Row } from "../api/types";
import { pathText } from "../kjq/compose";
import { whole as wholeNumber } from "../lib/numbers";
import { PartPreview } from "../results/PartPreview";
import { marksOf, pairs } from "../results/row";
import { LinkButton } from "../ui/Button";
import { Marked } from "../ui/Marked";
import { Blank } from "../ui/messages";
import { FieldActions } from "./FieldActions";
import { TrimmedNotice, type Whole } from "./PartPanel";
import { partJson } from "./recordJson";

/** Both are shown a portion at a time, since a record may hold megabytes of headers. */
const HEADERS_AT_ONCE = 100;
const CHARACTERS_AT_ONCE = 5000;

interface Props {
  row: Row;
  whole: Whole;
  finding: RegExp | undefined;
}

/** All headers in their order, repeated names included. */
export function HeadersPanel({ row: { headers }, whole, finding }: Props) {
  const [count, setCount] = useState(HEADERS_AT_ONCE);
  if (headers.length === 0) return <Blank icon={Ban} title="No headers" />;
  const lastOfName = new Map(headers.map(({ name }, at) => [name, at]));
  return (
    <>
      {headers.some(({ value }) => value.trimmed) && (
        <TrimmedNotice whole={whole} what="A header" />
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section className="virtual" aria-label="Headers" tabIndex={0} data-focus="detail">
        <dl className="headers">
          {headers.slice(0, count).map((header, at) => (
            <Header
              // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat, and the order is fixed
              key={at}
              header={header}
              isLast={lastOfName.get(header.name) === at}
              finding={finding}
            />
          ))}
        </dl>
        {headers.length > count && (
          <LinkButton className="more-headers" onClick={() => setCount(count + HEADERS_AT_ONCE)}>
            Show more of {wholeNumber(headers.length)}
          </LinkButton>
        )}
      </section>
    </>
  );
}

interface HeaderProps {
  finding: RegExp | undefined;
  header: Row["headers"][number];
  /** kJQ sees only the last header of a name. */
  isLast: boolean;
}

function Header({ header: { name, marks, value }, isLast, finding }: HeaderProps) {
  const [length, setLength] = useState(CHARACTERS_AT_ONCE);
  const isText = value.kind !== "bytes" && value.text !== "";
  const isScalar =
    value.kind !== "bytes" &&
    !value.trimmed &&
    !(value.kind === "json" && /^\s*[[{]/.test(value.text));
  return (
    <div className="line">
      <dt className="syntax-name">
        <Marked text={name} marks={pairs(marks)} />
      </dt>
      <dd>
        {isText ? (
          <Marked
            text={value.text}
            end={Math.min(length, value.text.length)}
            marks={marksOf(value, finding)}
          />
        ) : (
          <PartPreview part={value} />
        )}
        {isText && value.format === "masked" && (
          <span className="badge warning masked">masked</span>
        )}
        {isText && value.text.length > length && (
          <LinkButton onClick={() => setLength(length * 4)}>… more</LinkButton>
        )}
        {isLast && (
          <FieldActions
            path={pathText(".header", [name])}
            literal={isScalar ? partJson(value) : undefined}
          />
        )}
      </dd>
    </div>
  );
}
