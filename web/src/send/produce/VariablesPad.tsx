import { useCallback, useState } from "react";
import { tryVariables } from "../../api/routes";
import { useAsync, useSettled } from "../../lib/useAsync";
import { shownZone } from "../../tabs/Tab";
import { Button } from "../../ui/Button";
import { Reason } from "../../ui/messages";
import { Modal } from "../../ui/overlays";
import { TextEditor } from "./TextEditor";

const TYPING_MS = 200;

/** A place to try variables out. It starts with an example of each. */
export function VariablesPad({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState<string>();
  const text = useSettled(typed, TYPING_MS);
  const [last, setLast] = useState({ examples: "", result: "" });
  const { error, retry } = useAsync(
    useCallback(
      async (signal: AbortSignal) => {
        const { result, text: source } = await tryVariables({ text, zone: shownZone() }, signal);
        setLast(({ examples }) => ({ result, examples: examples || source }));
      },
      [text],
    ),
  );
  return (
    <Modal title="Variables" width={1080} onClose={onClose}>
      <p className="muted">
        They are filled in anew for each copy: first in the key, then in the value, then in the
        headers. Edit the text to try your own.
      </p>
      <div className="pair pad">
        <TextEditor
          label="Text with variables"
          isTall
          placeholder="Text with variables"
          value={typed ?? last.examples}
          isInvalid={Boolean(error)}
          onChange={setTyped}
        />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
        <section className="mono" aria-label="Result" tabIndex={0}>
          {error ? <Reason text={error.message} /> : last.result}
        </section>
      </div>
      <div className="inline form-buttons">
        <Button disabled={typed === undefined} onClick={() => setTyped(undefined)}>
          Reset
        </Button>
        <Button onClick={retry}>Fill in again</Button>
      </div>
    </Modal>
  );
}
