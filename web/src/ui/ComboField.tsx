import { ChevronDown } from "lucide-react";
import { useState } from "react";
import * as Aria from "react-aria-components";
import { Badge } from "./messages";

const MAX_SHOWN = 100;

interface Props {
  label: string;
  placeholder?: string;
  value: string;
  options: readonly { name: string; note?: string }[];
  onChange: (value: string) => void;
}

/** Free text with suggestions, of which there may be thousands. Typing narrows them. */
export function ComboField({ label, placeholder, value, options, onChange }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const typed = showsAll ? "" : value.toLowerCase();
  const shown = options
    .filter(({ name }) => name.toLowerCase().includes(typed))
    .slice(0, MAX_SHOWN);
  return (
    <Aria.ComboBox
      className="field"
      allowsCustomValue
      allowsEmptyCollection
      items={shown}
      inputValue={value}
      onInputChange={(text) => {
        setShowsAll(false);
        onChange(text);
      }}
    >
      <Aria.Label className="field-label">{label}</Aria.Label>
      <Aria.Group className="combo">
        <Aria.Input className="input" placeholder={placeholder} spellCheck={false} />
        <Aria.Button className="button quiet icon" onPressStart={() => setShowsAll(true)}>
          <ChevronDown />
        </Aria.Button>
      </Aria.Group>
      <Aria.Popover className="popover" placement="bottom start" offset={4} maxHeight={320}>
        <Aria.ListBox
          className="menu combo-list"
          items={shown}
          renderEmptyState={() => <p className="menu-item muted">None has this in its name</p>}
        >
          {({ name, note }) => (
            <Aria.ListBoxItem className="menu-item" id={name} textValue={name}>
              <span className="clip">{name}</span>
              {note && <Badge>{note}</Badge>}
            </Aria.ListBoxItem>
          )}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.ComboBox>
  );
}
