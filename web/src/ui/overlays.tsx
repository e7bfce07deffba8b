import { Check, ChevronDown, type LucideIcon, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as Aria from "react-aria-components";
import { classes } from "../lib/classes";
import { IconButton } from "./Button";

/** The button of a `Dropdown` or `Menu`. */
export function Trigger({ className, ...rest }: Aria.ButtonProps & { className?: string }) {
  return <Aria.Button className={classes("button", className)} {...rest} />;
}

export function IconTrigger({ label, icon: Icon }: { label: string; icon: LucideIcon }) {
  return (
    <span className="inline" title={label}>
      <Trigger className="quiet icon" aria-label={label}>
        <Icon />
      </Trigger>
    </span>
  );
}

interface ChipProps {
  name: string;
  value?: string;
  /** The value is not the default. */
  changed?: boolean;
  invalid?: boolean;
  disabled?: boolean;
}

/** A trigger that shows a setting's name and value. */
export function Chip({ name, value, changed, invalid, disabled }: ChipProps) {
  return (
    <Trigger
      className={classes("chip", changed && "changed", invalid && "invalid")}
      isDisabled={disabled}
    >
      <span className={value ? "muted" : undefined}>{name}</span>
      {value && <span className="clip">{value}</span>}
      {invalid && <span className="unseen">(has an error)</span>}
      <ChevronDown />
    </Trigger>
  );
}

interface DropdownProps {
  label: string;
  trigger: ReactNode;
  width: number;
  align?: "start" | "end";
  children: (close: () => void) => ReactNode;
}

/** A panel of controls under its trigger. */
export function Dropdown({ label, trigger, width, align, children }: DropdownProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Aria.DialogTrigger isOpen={isOpen} onOpenChange={setOpen}>
      {trigger}
      <Aria.Popover
        className="popover panel"
        aria-label={label}
        placement={`bottom ${align ?? "start"}`}
        offset={4}
        style={{ width }}
      >
        {children(() => setOpen(false))}
      </Aria.Popover>
    </Aria.DialogTrigger>
  );
}

interface MenuProps {
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align, children }: MenuProps) {
  return (
    <Aria.MenuTrigger>
      {trigger}
      <Aria.Popover className="popover" placement={`bottom ${align ?? "start"}`} offset={4}>
        <Aria.Menu className="menu">{children}</Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}

interface MenuItemProps extends Pick<Aria.MenuItemProps, "onAction" | "isDisabled"> {
  label: string;
  chosen?: boolean;
  children?: ReactNode;
}

export function MenuItem({ label, chosen, children, ...rest }: MenuItemProps) {
  return (
    <Aria.MenuItem className="menu-item" textValue={label} {...rest}>
      {children ?? label}
      {chosen && <Check className="tick" role="img" aria-label="(chosen)" />}
    </Aria.MenuItem>
  );
}

export const MenuSeparator = Aria.Separator;

interface ModalProps {
  title: string;
  width: number;
  onClose: () => void;
  children: ReactNode;
}

export function Modal({ title, width, onClose, children }: ModalProps) {
  return (
    <Aria.ModalOverlay className="backdrop" isOpen isDismissable onOpenChange={onClose}>
      <Aria.Modal className="popover modal" style={{ width }}>
        <Aria.Dialog className="panel stack">
          <div className="inline">
            <Aria.Heading slot="title" level={2}>
              {title}
            </Aria.Heading>
            <IconButton className="push" label="Close" icon={X} onClick={onClose} />
          </div>
          {children}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}
