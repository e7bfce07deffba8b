import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { classes } from "../lib/classes";

export type Look = "primary" | "accent" | "quiet" | "danger";

interface Props extends ComponentProps<"button"> {
  look?: Look;
  icon?: LucideIcon;
}

export function Button({ look, icon: Icon, className, children, ...rest }: Props) {
  return (
    <button type="button" className={classes("button", look, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button with no text. Its label is its tooltip. */
export function IconButton({ label, className, ...rest }: Props & { label: string }) {
  return (
    <Button
      look="quiet"
      className={classes("icon", className)}
      aria-label={label}
      title={label}
      {...rest}
    />
  );
}

export function LinkButton({ className, ...rest }: ComponentProps<"button">) {
  return <button type="button" className={classes("link", className)} {...rest} />;
}

/** A button that shows only its icon where its bar is narrow. */
export function ToolButton({ label, ...rest }: Props & { label: string }) {
  return (
    <Button look="quiet" title={label} {...rest}>
      <ToolName>{label}</ToolName>
    </Button>
  );
}

export function ToolName({ children }: { children: string }) {
  return <span className="tool-name">{children}</span>;
}
