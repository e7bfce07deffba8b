// A team's server keeps nothing of its users. Their templates and saved searches stay in the
// browser, beside those that the operator shares, and move between browsers as a file.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { Refusal } from "../api/http";
import * as routes from "../api/routes";
import type { Schemas, Template } from "../api/types";
import { save } from "../lib/save";
import { saveSearch, useMemory } from "../query/memory";
import { useSession } from "./session";

type Library = Schemas["Library"];
type Named = Library["templates"][number];

const useOwn = create(persist(() => ({ templates: [] as Named[] }), { name: "ksift.templates" }));
window.addEventListener("storage", () => void useOwn.persist.rehydrate());

export const useShared = create<Library>(() => ({ searches: [], templates: [] }));

export async function loadShared() {
  useShared.setState(await routes.listShared());
}

const own = () => useOwn.getState().templates;
const without = (name: string) => own().filter((other) => other.name !== name);
/** One's own hides a shared one of its name. */
const all = () => [...own(), ...useShared.getState().templates];

function keep({ name, template }: Named) {
  useOwn.setState({ templates: [...without(name), { name, template }] });
}

const IN_BROWSER = {
  where: "in this browser",
  list: async () => ({ names: [...new Set(all().map(({ name }) => name))].sort() }),
  load: async (name: string) => all().find((it) => it.name === name)?.template as Template,
  save: async ({ overwrite, ...named }: Schemas["NewTemplate"]) => {
    if (!overwrite && own().some(({ name }) => name === named.name)) {
      throw new Refusal({ code: "conflict", message: "A template has this name." });
    }
    keep(named);
  },
  remove: async (name: string) => useOwn.setState({ templates: without(name) }),
  isShared: (name: string) => own().every((other) => other.name !== name),
};

const ON_SERVER = {
  where: "as files on this machine",
  list: routes.listTemplates,
  load: routes.loadTemplate,
  save: routes.saveTemplate,
  remove: routes.deleteTemplate,
  isShared: () => false,
};

export function templateStore() {
  return useSession.getState().session ? IN_BROWSER : ON_SERVER;
}

/** The file also serves in the operator's shared folder. */
export function exportLibrary() {
  const library: Library = { searches: useMemory.getState().saved, templates: own() };
  const address = URL.createObjectURL(new Blob([JSON.stringify(library, null, 2)]));
  save(address, "ksift-library.json");
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

const isContent = (content?: Template["key"]) =>
  typeof content?.text === "string" || content?.text === null;

function isLibrary({ searches, templates }: Library): boolean {
  return (
    searches.length + templates.length > 0 &&
    searches.every(({ name, link }) => typeof name === "string" && typeof link === "string") &&
    templates.every(
      ({ name, template: { key, value, headers } }) =>
        typeof name === "string" &&
        [key, value, ...headers.map((header) => header.value)].every(isContent),
    )
  );
}

/** What has the name of something in the file gives way. `undefined` if it is no such file. */
export function importLibrary(text: string): Library | undefined {
  let library: Library;
  try {
    library = { searches: [], templates: [], ...JSON.parse(text) };
    if (!isLibrary(library)) return undefined;
  } catch {
    return undefined;
  }
  for (const { name, link } of library.searches) saveSearch({ name, link });
  library.templates.forEach(keep);
  return library;
}
