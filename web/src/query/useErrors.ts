import { createContext, use, useCallback } from "react";
import { errorText } from "../api/http";
import { checkQuery } from "../api/routes";
import type { ApiError } from "../api/types";
import { useAsync, useSettled } from "../lib/useAsync";
import { useRunState } from "../run/useRunState";
import { shownZone, useTab, useTabState } from "../tabs/Tab";
import { type Form, toQuery } from "./form";

const TYPING_MS = 400;

export type Errors = Partial<Record<keyof Form, ApiError>>;

/** The mistakes in the form: those found as it is typed, and the one that ended its last run. */
export function useCheckedForm(): Errors {
  const form = useTabState((state) => state.form);
  const run = useTabState((state) => state.run);
  const settled = useSettled(form, TYPING_MS);
  const checked = useAsync(
    useCallback(
      (signal: AbortSignal) => checkQuery(toQuery(settled, shownZone(), false), signal),
      [settled],
    ),
  );
  const refusal = useRunState(run, (state) => state.error);

  const errors: Errors = {};
  const note = (error: ApiError, asked: Form) => {
    const name = (error.field === "regex" ? "text" : error.field) as keyof Form;
    if (name in form && form[name] === asked[name]) errors[name] = error;
  };
  if (refusal && run?.form === form) note(refusal, form);
  for (const error of checked.value?.errors ?? []) note(error, settled);
  return errors;
}

export const ErrorsContext = createContext<Errors>({});

export function useErrors(): Errors {
  return use(ErrorsContext);
}

/** The form, and a function that gives the props which tie a control to one of its fields. */
export function useForm() {
  const tab = useTab();
  const form = useTabState((state) => state.form);
  const errors = useErrors();
  const bind = <Name extends keyof Form>(name: Name) => ({
    value: form[name],
    error: errorText(errors[name]),
    onChange: (value: Form[Name]) => tab.edit({ [name]: value }),
  });
  return { tab, form, bind };
}
