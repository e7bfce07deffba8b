import { useCallback, useState } from "react";
import { readOriginal } from "../../api/routes";
import { useAsync } from "../../lib/useAsync";
import type { Originals } from "../panels";
import { BLANK_DRAFT, type Draft, draftOf } from "./draft";

export interface Edit {
  draft: Draft;
  original?: Draft;
}

/** A panel's records, of which one is in view. An original is read only once it is looked at. */
export function useDrafts(originals: Originals | undefined) {
  const [at, setAt] = useState(0);
  const [edits, setEdits] = useState<Record<number, Edit>>(
    originals ? {} : { 0: { draft: BLANK_DRAFT } },
  );
  const place = originals?.places[at];
  const read = useCallback(
    async (signal: AbortSignal): Promise<Edit | undefined> => {
      if (!originals || !place) return undefined;
      const original = draftOf(
        await readOriginal(originals.cluster, place, originals.query, signal),
      );
      return { draft: original, original };
    },
    [originals, place],
  );
  const { value, error, retry } = useAsync(read);
  const current = edits[at] ?? value;
  const edit = (changes: Partial<Draft>) =>
    current &&
    setEdits({ ...edits, [at]: { ...current, draft: { ...current.draft, ...changes } } });
  return { at, setAt, place, edits, current, edit, error, retry };
}
