import type { ClusterSettings } from "../api/types";

/** A cluster as it is being typed. */
export const BLANK_DRAFT = {
  name: "",
  way: "form" as "form" | "paste",
  pasted: "",
  bootstrap: "",
  protocol: "PLAINTEXT",
  mechanism: "SCRAM-SHA-512",
  user: "",
  password: "",
  authority: "",
  registry: "",
  registryUser: "",
  registryPassword: "",
  readOnly: false,
};

export type Draft = typeof BLANK_DRAFT;

export const usesSasl = ({ protocol }: Draft) => protocol.startsWith("SASL");
export const usesTls = ({ protocol }: Draft) => protocol.endsWith("SSL");

/** The input in which each property is typed. */
export const INPUTS: Record<string, keyof Draft> = {
  "bootstrap.servers": "bootstrap",
  "security.protocol": "protocol",
  "sasl.mechanism": "mechanism",
  "sasl.username": "user",
  "sasl.password": "password",
  "ssl.ca.pem": "authority",
  "schema.registry.url": "registry",
  "basic.auth.user.info": "registryUser",
};

export function settingsOf(draft: Draft): ClusterSettings {
  const { readOnly: read_only, registryUser, registryPassword } = draft;
  if (draft.way === "paste") return { properties_text: draft.pasted, read_only };
  const properties = {
    "bootstrap.servers": draft.bootstrap.trim(),
    "security.protocol": draft.protocol,
    ...(usesSasl(draft) && {
      "sasl.mechanism": draft.mechanism,
      "sasl.username": draft.user,
      "sasl.password": draft.password,
    }),
    ...(usesTls(draft) && { "ssl.ca.pem": draft.authority.trim() }),
    "schema.registry.url": draft.registry.trim(),
    "basic.auth.user.info": draft.registry && registryUser && `${registryUser}:${registryPassword}`,
  };
  return {
    properties: Object.fromEntries(Object.entries(properties).filter(([, text]) => text)),
    read_only,
  };
}
