import { create } from "zustand";
import { listClusters } from "../api/routes";
import type { ClusterInfo } from "../api/types";

interface Clusters {
  /** `undefined` until the server has answered. */
  clusters?: ClusterInfo[];
  /** Why the list may be short, or missing. */
  error?: string;
}

export const useClusters = create<Clusters>(() => ({}));

export async function loadClusters(): Promise<ClusterInfo[] | undefined> {
  try {
    const { clusters, error } = await listClusters();
    useClusters.setState({ clusters, error });
    return clusters;
  } catch (error) {
    if (!useClusters.getState().clusters) useClusters.setState({ error: (error as Error).message });
    return undefined;
  }
}
