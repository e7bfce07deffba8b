// Who is logged in to a team's server. One person's own server has no session.
import { useCallback } from "react";
import { create } from "zustand";
import { useServer } from "../api/access";
import { request } from "../api/http";
import { describeAccess } from "../api/routes";
import type { Schemas } from "../api/types";
import { useAsync } from "../lib/useAsync";
import { BLANK, MODES } from "../query/form";
import { forgetHistory } from "../query/memory";

export type Session = Schemas["Session"];
export type User = NonNullable<Session["user"]>;
export type Right = keyof Schemas["Rights"];

export const useSession = create<{ session?: Session; hasEnded?: boolean }>(() => ({}));

useServer.subscribe(({ state }) => {
  const { session } = useSession.getState();
  if (state === "unauthorized" && session?.user) {
    useSession.setState({ session: { ...session, user: undefined }, hasEnded: true });
  }
});

export async function loadSession(): Promise<Session | undefined> {
  const response = await request("session").catch(() => undefined);
  if (response?.status !== 200) return undefined;
  const session: Session = await response.json();
  const { key, value, header } = session.formats;
  Object.assign(BLANK, { key_format: key, value_format: value, header_format: header });
  useSession.setState({ session });
  return session;
}

/** The page is loaded anew, so that nothing of the last user stays in it. */
export async function logIn(name: string, password: string) {
  await request("login", { body: { name, password } });
  location.reload();
}

export function providerAddress(): string {
  return `api/login/oidc?${new URLSearchParams([["then", location.search]])}`;
}

/** What was searched for goes too, since the next user of this browser could read it. */
export async function logOut() {
  await request("logout", { method: "POST" });
  for (const [mode] of MODES) forgetHistory(mode);
  sessionStorage.clear();
  location.replace(location.pathname);
}

/** Whether the user has the right on any topic, of the cluster or else of any cluster. */
export function useMay(right: Right, cluster?: string): boolean {
  return useSession(
    ({ session }) =>
      session?.user?.clusters.some(
        ({ name, rights }) => rights[right] && (cluster === undefined || name === cluster),
      ) ?? true,
  );
}

/** The user's rights on some topics, and their data policies. Never known without a session. */
export function useAccess(cluster: string, topics: string[]) {
  const hasSession = useSession(({ session }) => session !== undefined);
  const load = useCallback(
    (signal: AbortSignal) => describeAccess(cluster, topics, signal),
    [cluster, topics],
  );
  return useAsync(hasSession ? load : undefined).value;
}
