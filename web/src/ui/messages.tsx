import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { classes } from "../lib/classes";

type Tone = "warning" | "danger";

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

/** A strip of text across a pane. */
export function Notice({ tone, icon, action, children }: NoticeProps) {
  const Icon = icon ?? (tone ? { warning: TriangleAlert, danger: CircleAlert }[tone] : Info);
  return (
    <div className={classes("notice", tone)} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">{children}</div>
      {action}
    </div>
  );
}

interface BlankProps {
  /** A spinner if absent. */
  icon?: LucideIcon;
  title: string;
  failed?: boolean;
  actions?: ReactNode;
  children?: ReactNode;
}

/** What fills a pane that has nothing to show: why, and what to do next. */
export function Blank({ icon: Icon, title, failed, actions, children }: BlankProps) {
  return (
    <div className={classes("blank", failed && "danger")} role={failed ? "alert" : undefined}>
      {Icon ? <Icon /> : <Spinner />}
      <h2>{title}</h2>
      {children}
      {actions && <div className="inline">{actions}</div>}
    </div>
  );
}

export function Badge({
  tone,
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={classes("badge", tone)} title={title}>
      {children}
    </span>
  );
}

export function Spinner() {
  return <span className="spinner" />;
}

/** `share` is from 0 to 1. */
export function ProgressBar({ label, share }: { label: string; share: number }) {
  return (
    <div
      className="progress"
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.floor(share * 100)}
    >
      <div style={{ scale: `${share} 1` }} />
    </div>
  );
}

/** Why something failed, in the server's words. */
export function Reason({ text }: { text: string | undefined }) {
  return (
    <p className="field-error">
      <Message text={text} />
    </p>
  );
}

/** What the server passed over or assumed. */
export function Notes({ notices }: { notices: string[] }) {
  return notices.map((notice) => (
    <p key={notice} className="field-hint">
      <Message text={notice} />
    </p>
  ));
}

/** One of the server's messages, which start in lower case and quote in backticks. */
export function Message({ text = "" }: { text?: string }) {
  const sentence = text.replace(
    /^[a-z]+(?=[ :])/,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return sentence.split(/`([^`]+)`/).map((piece, at) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no other identity
    at % 2 ? <code key={at}>{piece}</code> : piece,
  );
}
