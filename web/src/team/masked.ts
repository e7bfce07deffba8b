import { createContext, useMemo } from "react";
import type { PartName } from "../api/types";
import { useAccess } from "./session";

const NONE: ReadonlySet<string> = new Set();

/** The names, in lower case, of the fields that are masked in the text being shown. */
export const MaskedFields = createContext(NONE);

export function useMaskedFields(cluster: string, topic: string, part: PartName) {
  const topics = useMemo(() => [topic], [topic]);
  const policies = useAccess(cluster, topics)?.policies;
  return useMemo(() => {
    const fields = policies?.flatMap((policy) => (policy.part === part ? policy.fields : []));
    return fields ? new Set(fields.map((field) => field.toLowerCase())) : NONE;
  }, [policies, part]);
}

/** `name` is a member's, with its quotes. A policy also covers a name in an EDN namespace. */
export function isMasked(fields: ReadonlySet<string>, name: string): boolean {
  const bare = name.slice(1, -1).toLowerCase();
  return fields.has(bare) || fields.has(bare.slice(bare.lastIndexOf("/") + 1));
}
