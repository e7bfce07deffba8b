import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { describeLanguage, sampleFields } from "../api/routes";
import { type Form, hasSource, readingOf } from "../query/form";
import { tokensOf } from "./tokens";

const PATH = /(?:\.(?:"[^"]*"|[\p{L}\p{N}_/-]*)|\[\d*\])+$/u;
const WORD = /[a-z][\w-]*$/;

/** Offers the fields of the topics' newest records, and the language's own names. */
export async function complete(
  context: CompletionContext,
  cluster: string,
  form: Form,
): Promise<CompletionResult | null> {
  const last = tokensOf(context.state.sliceDoc(0, context.pos)).at(-1);
  if (last?.end === context.pos && (last.kind === "text" || last.kind === "number")) return null;

  const path = context.matchBefore(PATH);
  const word = context.matchBefore(WORD);
  if (!path && !word && !context.explicit) return null;

  const language = await describeLanguage();
  if (word && !path) {
    const named = (names: string[], detail: string) => names.map((label) => ({ label, detail }));
    const options = [
      ...named(language.keywords, "keyword"),
      ...named(language.functions, "function"),
    ];
    return { from: word.from, options };
  }
  // Completion is a convenience: if the topic cannot be read, the search will say why.
  const sample = hasSource(form) && (await sampleFields(cluster, readingOf(form)).catch(() => {}));
  const options = new Map<string, Completion>(language.fields.map((label) => [label, { label }]));
  for (const { path: label, types } of sample ? sample.fields : []) {
    options.set(label, {
      label,
      detail: types.join(" | "),
      boost: label.startsWith(".value") ? 1 : 0,
    });
  }
  return { from: path?.from ?? context.pos, options: [...options.values()] };
}
