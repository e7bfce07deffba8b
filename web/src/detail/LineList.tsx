import {
  type KeyboardEvent,
  type ReactNode,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { Line, Lines } from "../json/lines";
import { pathText } from "../kjq/compose";
import { classes } from "../lib/classes";
import type { Span } from "../lib/spans";
import { isMasked, MaskedFields } from "../team/masked";
import { Marked } from "../ui/Marked";
import { moveByKey, useVirtual } from "../ui/useVirtual";
import { FieldActions } from "./FieldActions";

const LINE_HEIGHT = 20;
/** More lines than this exist only while they are in view. */
const ALL_UP_TO = 400;
const MAX_NAME = 300;

interface Props {
  label: string;
  lines: Lines;
  marks: readonly Span[];
  current: Span | undefined;
  isBroken: boolean;
  isCut: boolean;
  root: string | undefined;
}

/** Lines of a text. The one under the pointer or the arrow keys offers its field's actions. */
export function LineList({ label, lines, marks, current, isBroken, isCut, root }: Props) {
  const isVirtual = isBroken || lines.length > ALL_UP_TO;
  const virtual = useVirtual(isVirtual ? lines.length : 0, LINE_HEIGHT);
  const body = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState({ lines, at: -1 });
  const active = chosen.lines === lines ? chosen.at : -1;
  const choose = (at: number) => setChosen({ lines, at });

  const { scrollTo } = virtual;
  useLayoutEffect(() => {
    if (isVirtual && current) scrollTo(lines.lineAt(current[0]) - 4);
    // A virtual line exists only after the scroll has rendered.
    const frame = requestAnimationFrame(() =>
      body.current
        ?.querySelector("mark.current")
        ?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    );
    return () => cancelAnimationFrame(frame);
  }, [lines, current, isVirtual, scrollTo]);

  const onKeyDown = (event: KeyboardEvent) => {
    const target = moveByKey(event.key, active, lines.length, virtual.rowsInView);
    if (target === undefined || lines.length === 1 || event.target !== event.currentTarget) return;
    event.preventDefault();
    choose(target);
    if (isVirtual) virtual.reveal(target);
    else body.current?.children[target]?.scrollIntoView({ block: "nearest" });
  };

  const actions = (at: number) => {
    const field = root && lines.field(at);
    if (!field) return null;
    const isWhole = !isCut || lines.line(at).comma;
    return (
      <FieldActions
        path={pathText(root, field.path)}
        literal={isWhole ? field.literal : undefined}
      />
    );
  };
  const indexes = isVirtual ? virtual.indexes : Array.from({ length: lines.length }, (_, at) => at);
  return (
    <section
      ref={virtual.ref}
      className={classes("virtual lines", !isVirtual && "wrapped")}
      aria-label={`Text of the ${label}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and arrow keys pick a field
      tabIndex={0}
      data-focus="detail"
      onKeyDown={onKeyDown}
    >
      <div className="virtual-extent" style={isVirtual ? virtual.extent : undefined}>
        <div ref={body} style={isVirtual ? virtual.window : undefined}>
          {indexes.map((at) => (
            <div
              key={at}
              className={classes("line", at === active && "active")}
              // Not on entering: lines that the keys scroll under a resting pointer would be chosen.
              onPointerMove={({ buttons }) => buttons === 0 && at !== active && choose(at)}
              onPointerUp={() => choose(at)}
            >
              <LineText
                source={lines.source}
                line={lines.line(at)}
                marks={marks}
                current={current}
              />
              {at === active && actions(at)}
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}

interface LineProps extends Pick<Props, "marks" | "current"> {
  source: string;
  line: Line;
}

function LineText({ source, line: { kind, depth, name, value, comma }, ...marking }: LineProps) {
  const fields = useContext(MaskedFields);
  const isHidden = fields.size > 0 && name && isMasked(fields, source.slice(...name));
  const piece = (kind: string, [start, end]: Span): ReactNode => (
    <span className={`syntax-${kind}`}>
      <Marked text={source} start={start} end={end} {...marking} />
    </span>
  );
  return (
    <span className="line-text" style={{ paddingLeft: `${2 * depth}ch` }}>
      {name && piece("name", [name[0], Math.min(name[1], name[0] + MAX_NAME)])}
      {name && (name[1] - name[0] > MAX_NAME ? "…: " : ": ")}
      {piece(kind, value)}
      {comma && ","}
      {isHidden && <span className="badge warning masked">masked</span>}
    </span>
  );
}
