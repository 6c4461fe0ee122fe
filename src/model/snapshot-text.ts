import { parseJson } from '../yaml/json.js';
import type { YamlDocument } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';

const OWN_JSON = /^\s*\{\s*"apiVersion"\s*:\s*"kyma-gitops\//;

/** A large fleet's snapshot would take the YAML reader seconds. Undefined for any other text, and for broken JSON. */
export function readSnapshotText(source: SourceText): YamlDocument[] | undefined {
  const value = OWN_JSON.test(source.text) ? parseJson(source.text) : undefined;
  return value === undefined ? undefined : [{ value, origin: { source, document: 0, path: [] } }];
}
