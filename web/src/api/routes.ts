import { cached } from "../lib/cache";
import { json, request } from "./http";
import type {
  CheckReport,
  ClusterInfo,
  ClusterSettings,
  Encoding,
  PartName,
  Place,
  Query,
  Row,
  Schemas,
  SearchRequest,
  Template,
} from "./types";

function on(cluster: string, ...steps: (string | number)[]): string {
  return ["clusters", cluster, ...steps].map(encodeURIComponent).join("/");
}

function cachedJson<T>(path: string): Promise<T> {
  return cached(path, () => json<T>(path));
}

export const listClusters = () => json<Schemas["ClusterList"]>("clusters");

export const addCluster = (body: Schemas["NewCluster"]) => json<ClusterInfo>("clusters", { body });

export const removeCluster = (cluster: string) => request(on(cluster), { method: "DELETE" });

export const checkSettings = (body: ClusterSettings) =>
  json<CheckReport>("cluster-check", { body });

export const checkCluster = (cluster: string, signal: AbortSignal) =>
  json<CheckReport>(on(cluster, "check"), { method: "POST", signal });

export const listTopics = (cluster: string) =>
  cachedJson<Schemas["TopicList"]>(on(cluster, "topics"));

export const listGroups = (cluster: string) =>
  cachedJson<Schemas["GroupList"]>(on(cluster, "groups"));

export const listFormats = (cluster: string) =>
  cachedJson<Schemas["FormatList"]>(on(cluster, "formats"));

export const listSubjects = (cluster: string) =>
  cachedJson<Schemas["SubjectList"]>(on(cluster, "subjects"));

export const describeLanguage = () => cachedJson<Schemas["Language"]>("language");

export const describeTopics = (cluster: string, names: string[], signal: AbortSignal) =>
  json<Schemas["TopicDetails"]>(on(cluster, "topic-details"), { body: { names }, signal });

export const checkQuery = (query: Query, signal: AbortSignal) =>
  json<Schemas["QueryCheck"]>("query-check", { body: { query }, signal });

export const commandOf = (cluster: string, body: SearchRequest) =>
  json<Schemas["CommandLine"]>(on(cluster, "command"), { body });

export function sampleFields(cluster: string, query: Query) {
  const path = on(cluster, "fields");
  return cached(path + JSON.stringify(query), () =>
    json<Schemas["FieldList"]>(path, { body: { query } }),
  );
}

export const findAmong = (cluster: string, body: Schemas["FindRequest"], signal: AbortSignal) =>
  json<Schemas["FindResult"]>(on(cluster, "find"), { body, signal });

/** A record, untrimmed. */
export function readRecord(cluster: string, place: Place, query: Query, signal?: AbortSignal) {
  const { topic, partition, offset } = place;
  return json<Row>(on(cluster, "record"), { body: { topic, partition, offset, query }, signal });
}

export async function readBytes(cluster: string, at: Place, part: PartName, signal?: AbortSignal) {
  const path = on(
    cluster,
    "topics",
    at.topic,
    "partitions",
    at.partition,
    "offsets",
    at.offset,
    part,
  );
  return (await request(path, { signal })).blob();
}

export function readSchema(cluster: string, id: string, topic: string, part: PartName) {
  const parameters = new URLSearchParams({ topic, part });
  return cachedJson<Schemas["SchemaText"]>(`${on(cluster, "schemas", id)}?${parameters}`);
}

export function rankSubjects(cluster: string, topic: string, part: PartName) {
  const parameters = new URLSearchParams({ topic, part });
  return cachedJson<Schemas["RankedSubjects"]>(`${on(cluster, "ranked-subjects")}?${parameters}`);
}

export const describeEncoding = (
  cluster: string,
  topic: string,
  part: PartName,
  encoding: Encoding,
) => json<Schemas["EncodingInfo"]>(on(cluster, "encoding"), { body: { topic, part, encoding } });

export const readOriginal = (cluster: string, place: Place, query: Query, signal?: AbortSignal) =>
  json<Template>(on(cluster, "original"), { body: { place, query }, signal });

export const tryVariables = (body: Schemas["VariablesRequest"], signal: AbortSignal) =>
  json<Schemas["Substitution"]>("variables", { body, signal });

const templateAt = (name: string) => `templates/${encodeURIComponent(name)}`;

export const listTemplates = () => json<Schemas["TemplateList"]>("templates");

export const loadTemplate = (name: string) => json<Template>(templateAt(name));

export const saveTemplate = (body: Schemas["NewTemplate"]) => request("templates", { body });

export const deleteTemplate = (name: string) => request(templateAt(name), { method: "DELETE" });

/** With no `form`, the file's name or content tells it. */
export async function uploadFile(body: File, form: string, signal: AbortSignal) {
  // To `fetch`, a file that has changed since it was chosen is the same as a lost server.
  await body.slice(0, 1).arrayBuffer();
  const parameters = new URLSearchParams({ name: body.name, ...(form && { form }) });
  return json<Schemas["Upload"]>(`uploads?${parameters}`, { body, signal });
}

export const discardUpload = (id: string) => request(`uploads/${id}`, { method: "DELETE" });

export const listShared = () => json<Schemas["Library"]>("shared");

export const describeAccess = (cluster: string, topics: string[], signal: AbortSignal) =>
  json<Schemas["Access"]>(on(cluster, "access"), { body: { topics }, signal });

export const tryPolicies = (body: Schemas["PolicyTrial"]) =>
  json<Schemas["TrialResult"]>("policy-trial", { body });
