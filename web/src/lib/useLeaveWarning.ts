import { useEffect } from "react";

/** Has the browser ask before the page is left, since that would end the work. */
export function useLeaveWarning(isWorking: boolean) {
  useEffect(() => {
    if (!isWorking) return;
    const ask = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, [isWorking]);
}
