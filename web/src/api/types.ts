// schema.d.ts is generated from openapi.json by `npm run types`.
import type { components } from "./schema";

type Schemas = components["schemas"];

export type ApiError = Schemas["ApiError"];
export type CheckReport = Schemas["CheckReport"];
export type ClientMessage = Schemas["ClientMessage"];
export type ClusterInfo = Schemas["ClusterInfo"];
export type ClusterSettings = Schemas["ClusterSettings"];
export type Content = Schemas["Content"];
export type Coverage = Schemas["Coverage"];
export type Encoding = Schemas["Encoding"];
export type ExportRequest = Schemas["ExportRequest"];
export type Outcome = Schemas["Outcome"];
export type Part = Schemas["Part"];
export type Place = Schemas["Place"];
export type Places = Schemas["Places"];
export type Problem = Schemas["Problem"];
export type Progress = Schemas["Progress"];
export type Query = Schemas["Query"];
export type Row = Schemas["Row"];
export type SearchEvent = Schemas["SearchEvent"];
export type SearchRequest = Schemas["SearchRequest"];
export type SendReport = Schemas["SendReport"];
export type ServerMessage = Schemas["ServerMessage"];
export type Summary = Schemas["Summary"];
export type Template = Schemas["Template"];
export type TopicDetail = Schemas["TopicDetail"];
export type TopicName = Schemas["TopicName"];
export type { Schemas };

export type PartName = "key" | "value";
