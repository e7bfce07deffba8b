import { lazy, Suspense } from "react";
import type { ApiError } from "../api/types";
import type { EditorProps } from "./Editor";

// The editor is a third of the code, so it loads beside the page instead of ahead of it.
const loading = import("./Editor");
const Editor = lazy(() => loading);

export function KjqInput(props: EditorProps) {
  return (
    <Suspense fallback={<div className="editor" />}>
      <Editor {...props} />
    </Suspense>
  );
}

export function errorText(error: ApiError | undefined): string | undefined {
  return error && (error.suggestion ? `${error.message}; ${error.suggestion}` : error.message);
}
