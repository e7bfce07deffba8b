import { ChevronDown, UserRound } from "lucide-react";
import { useRef, useState } from "react";
import { counted } from "../lib/numbers";
import { Menu, MenuItem, MenuSeparator, Modal, Trigger } from "../ui/overlays";
import { toast } from "../ui/toast";
import { exportLibrary, importLibrary } from "./library";
import { PolicyTrial } from "./Policies";
import { logOut, type Right, type User, useSession } from "./session";

const RIGHTS: [Right, string][] = [
  ["query", "Read"],
  ["download", "Download"],
  ["produce", "Produce"],
];

async function importFile(input: HTMLInputElement) {
  const text = await input.files?.[0]?.text();
  input.value = "";
  if (text === undefined) return;
  const library = importLibrary(text);
  if (!library) return toast("That file holds no searches or templates of ksift's");
  const searches = counted(library.searches.length, "search", "searches");
  toast(`Imported ${searches} and ${counted(library.templates.length, "template")}`);
}

export function UserMenu({ cluster }: { cluster?: string }) {
  const user = useSession(({ session }) => session?.user);
  const [dialog, setDialog] = useState<"rights" | "trial">();
  const picker = useRef<HTMLInputElement>(null);
  if (!user) return null;
  const close = () => setDialog(undefined);
  const canLogOut = user.login === "password" || user.login === "oidc";
  const trigger = (
    <Trigger className="quiet user">
      <UserRound />
      <span className="unseen">Logged in as</span>
      <span className="clip">{user.name}</span>
      <ChevronDown />
    </Trigger>
  );
  return (
    <>
      <Menu trigger={trigger} align="end">
        <MenuItem label="Your rights…" onAction={() => setDialog("rights")} />
        {user.admin && cluster && (
          <MenuItem label="Try the data policies…" onAction={() => setDialog("trial")} />
        )}
        <MenuSeparator />
        <MenuItem label="Export searches and templates" onAction={exportLibrary} />
        <MenuItem label="Import searches and templates…" onAction={() => picker.current?.click()} />
        {canLogOut && <MenuSeparator />}
        {canLogOut && (
          <MenuItem
            label="Log out"
            onAction={() => logOut().catch((error) => toast(`Cannot log out: ${error.message}`))}
          />
        )}
      </Menu>
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={(event) => importFile(event.target)}
      />
      {dialog === "rights" && (
        <Modal title="Your rights" width={560} onClose={close}>
          <Rights user={user} />
        </Modal>
      )}
      {dialog === "trial" && cluster && (
        <Modal title={`Try the data policies of ${cluster}`} width={720} onClose={close}>
          <PolicyTrial cluster={cluster} />
        </Modal>
      )}
    </>
  );
}

function Rights({ user: { roles, clusters } }: { user: User }) {
  return (
    <>
      <p className="muted">
        {roles.length > 0 && `Your roles: ${roles.join(", ")}. `}A right may hold for only some
        topics. Those on which you have none are not listed anywhere.
      </p>
      <table className="facts">
        <thead>
          <tr>
            <th>Cluster</th>
            {RIGHTS.map(([right, label]) => (
              <th key={right}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {clusters.map(({ name, rights }) => (
            <tr key={name}>
              <td>{name}</td>
              {RIGHTS.map(([right]) => (
                <td key={right}>{rights[right] ? "Yes" : <span className="muted">No</span>}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
