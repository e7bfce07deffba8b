import { Keyboard } from "lucide-react";
import { useEffect, useState } from "react";
import { useTab } from "../tabs/Tab";
import { IconButton } from "../ui/Button";
import { Modal } from "../ui/overlays";
import { handleKey, SHORTCUTS } from "./shortcuts";

/** Listens for the shortcuts, and lists them. */
export function Help() {
  const tab = useTab();
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => handleKey(event, tab, () => setOpen(true));
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [tab]);

  return (
    <>
      <IconButton label="Keyboard shortcuts (?)" icon={Keyboard} onClick={() => setOpen(true)} />
      {open && (
        <Modal title="Keyboard shortcuts" width={740} onClose={() => setOpen(false)}>
          <div className="pair shortcuts">
            {Object.entries(SHORTCUTS).map(([heading, shortcuts]) => (
              <div key={heading}>
                <h3 className="caption">{heading}</h3>
                <dl>
                  {shortcuts.map(({ key, does }) => (
                    <div key={key} className="inline">
                      <dt>{does}</dt>
                      <dd className="inline push">
                        {key.split(/[+ ]/).map((name) => (
                          <kbd key={name}>{name === "Escape" ? "Esc" : name}</kbd>
                        ))}
                      </dd>
                    </div>
                  ))}
                </dl>
              </div>
            ))}
          </div>
        </Modal>
      )}
    </>
  );
}
