import { Bookmark, CopyPlus, Link2, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { commandOf } from "../api/routes";
import { Tail } from "../run/Tail";
import { shownZone, type Tab, useTab, useTabState } from "../tabs/Tab";
import { addressOf, duplicateTab } from "../tabs/workspace";
import { Button, ToolButton, ToolName } from "../ui/Button";
import { TextField } from "../ui/fields";
import { Dropdown, Trigger } from "../ui/overlays";
import { copy, toast } from "../ui/toast";
import { hasSource, sourceLabel, toQuery } from "./form";
import { type Link, writeLink } from "./link";
import { saveSearch, useMemory } from "./memory";

/** The form as it stands, whether or not it has been run. */
function linkOf({ state: { cluster, form, run } }: Tab): Link {
  return { cluster, form, live: run instanceof Tail };
}

async function command({ cluster, form, live = false }: Link): Promise<string> {
  const limits = {
    limit: form.result_limit || form.limit,
    scan_limit: form.scan_limit || undefined,
  };
  const query = toQuery(form, shownZone(), live);
  return (await commandOf(cluster, { query, ...(live ? { tail: true } : limits) })).command;
}

/** Ways to take a search elsewhere, or to keep it. */
export function Sharing() {
  const tab = useTab();
  if (!useTabState((state) => hasSource(state.form))) return null;
  return (
    <>
      <ToolButton label="Duplicate" icon={CopyPlus} onClick={() => duplicateTab(tab)} />
      <Dropdown
        label="Save search"
        width={300}
        align="end"
        trigger={
          <Trigger className="quiet">
            <Bookmark />
            <ToolName>Save search</ToolName>
          </Trigger>
        }
      >
        {(close) => <SaveForm link={linkOf(tab)} onSaved={close} />}
      </Dropdown>
      <ToolButton
        label="Copy link"
        icon={Link2}
        onClick={() => copy("the link", addressOf(linkOf(tab)))}
      />
      <ToolButton
        label="Copy as command"
        icon={SquareTerminal}
        onClick={() => copy("the command", command(linkOf(tab)))}
      />
    </>
  );
}

function SaveForm({ link, onSaved }: { link: Link; onSaved: () => void }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim() || sourceLabel(link.form);
  const exists = useMemory((memory) => memory.saved.some((search) => search.name === name));
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        saveSearch({ name, link: writeLink(link, shownZone()) });
        toast(`Saved “${name}”`);
        onSaved();
      }}
    >
      <TextField
        label="Name"
        hint={exists ? "A saved search already has this name." : "It is kept in this browser."}
        placeholder={name}
        autoFocus
        value={typed}
        onChange={setTyped}
      />
      <Button look="primary" type="submit">
        {exists ? "Replace" : "Save"}
      </Button>
    </form>
  );
}
