export type Landmark = "topics" | "query" | "results" | "find" | "detail";

/** Moves the focus to the element marked `data-focus`, or to the first control inside it. */
export function focusOn(landmark: Landmark) {
  const marked = document.querySelector<HTMLElement>(`[data-focus="${landmark}"]`);
  const control = 'input, .editor, [tabindex="0"]';
  const target = marked?.matches(control) ? marked : marked?.querySelector<HTMLElement>(control);
  target?.focus();
  if (target instanceof HTMLInputElement) target.select();
}
