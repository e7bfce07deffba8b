import { create } from "zustand";

const SHOWN_MS = 2500;

const useToast = create(() => ({ text: "" }));
let timer: number | undefined;

/** Confirms an action that has no other visible effect. */
export function toast(text: string) {
  useToast.setState({ text });
  window.clearTimeout(timer);
  timer = window.setTimeout(() => useToast.setState({ text: "" }), SHOWN_MS);
}

export async function copy(what: string, text: string | Promise<string>) {
  try {
    await navigator.clipboard.writeText(await text);
    toast(`Copied ${what}`);
  } catch (error) {
    toast(`Cannot copy ${what}: ${error instanceof Error ? error.message : error}`);
  }
}

export function Toast() {
  return (
    <div className="toast" role="status">
      {useToast((state) => state.text)}
    </div>
  );
}
