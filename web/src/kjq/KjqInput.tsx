import { create } from "zustand";
import type { EditorProps } from "./Editor";

// The editor is a third of the code, so it loads beside the page instead of ahead of it. React's
// `lazy` would suspend at its first use even then, and lose the keys typed meanwhile.
const useEditor = create<Partial<typeof import("./Editor")>>(() => ({}));
void import("./Editor").then(({ Editor }) => useEditor.setState({ Editor }));

export function KjqInput(props: EditorProps) {
  const { Editor } = useEditor();
  return Editor ? <Editor {...props} /> : <div className="editor" />;
}
