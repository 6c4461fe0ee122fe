import { posix } from 'node:path';
import { fail } from '../problem/problem.js';
import type { CustomResourcePolicy } from '../record/expectation.js';
import { CLUSTER_KEY, KYMA_GROUP } from '../record/names.js';
import { type Labels, valueAt } from '../record/object.js';
import { DnsName } from '../schema/schema.js';
import { requireUnique, validate } from '../schema/validate.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';
import type { Catalog } from './catalog.js';
import { readImportedVersions } from './imported-versions.js';
import { KymaDocument, type SourceModuleEntry } from './kyma-schema.js';

export const RENAMED_FROM = 'kyma-gitops/renamed-from';
const CLUSTER_NAME = new RegExp(String(DnsName.pattern));

export interface ModuleEntry extends Pick<SourceModuleEntry, 'name' | 'channel' | 'version' | 'allowDowngrade'> {
  managed: boolean;
  policy: CustomResourcePolicy;
  origin: Origin;
}

export interface Cluster {
  name: string;
  /** The Kyma's labels, and the cluster's name under `kyma-gitops/cluster`. */
  labels: Labels;
  channel: string;
  /** Undefined where the key is missing or null, which may be an accident. An empty list is none. */
  modules: ModuleEntry[] | undefined;
  skipMaintenanceWindows: boolean;
  renamedFrom?: string;
  /** Set for a landscape, whose entries name its own KCP components and not the fleet's modules. */
  catalog?: Catalog;
  /** By module, what ran when the cluster was imported. */
  importedVersions?: ReadonlyMap<string, string>;
  origin: Origin;
  /** Other places with an equal spec, which an edit must keep equal. */
  copies?: Origin[];
}

export function isClusterName(name: string): boolean {
  return name.length <= Number(DnsName.maxLength) && CLUSTER_NAME.test(name);
}

/** Works on an invalid Kyma too, so that its errors can be put down to one cluster. */
export function clusterNameOf({ value, origin }: YamlDocument): string | undefined {
  const name = valueAt(value, 'metadata', 'name');
  if (name !== 'default') return typeof name === 'string' ? name : undefined;
  const { dir, name: stem } = posix.parse(origin.source.file);
  // The source folder's own name differs from machine to machine, so it names no cluster.
  return stem === 'kyma' ? posix.basename(dir) || name : stem;
}

/** Whether one of Kyma's own switches, such as `beta`, is on. */
export function hasKymaFlag(labels: Labels, flag: 'beta' | 'internal' | 'skip-reconciliation'): boolean {
  return labels[`${KYMA_GROUP}/${flag}`]?.toLowerCase() === 'true';
}

export function readCluster(document: YamlDocument): Cluster {
  const { metadata, spec } = validate(KymaDocument, document);
  const { origin } = document;
  const name = clusterNameOf(document) ?? metadata.name;
  if (!isClusterName(name)) {
    const what = metadata.name === 'default' ? 'its file or folder' : 'it';
    const message = `${JSON.stringify(name)} cannot name a cluster. Rename ${what}, with up to ${DnsName.maxLength} ${DnsName.patternHint}.`;
    fail('invalid-name', message, locate(origin, 'metadata', 'name'));
  }
  requireUnique(spec.modules?.map((entry) => entry.name) ?? [], 'module', origin, 'spec', 'modules');
  return {
    name,
    labels: { ...metadata.labels, [CLUSTER_KEY]: name },
    channel: spec.channel ?? 'regular',
    modules: spec.modules?.map((entry, index) => ({
      name: entry.name,
      channel: entry.channel,
      version: entry.version,
      allowDowngrade: entry.allowDowngrade,
      managed: entry.managed ?? true,
      policy: entry.customResourcePolicy === 'Ignore' ? 'Ignore' : 'CreateAndDelete',
      origin: within(origin, 'spec', 'modules', index),
    })),
    skipMaintenanceWindows: spec.skipMaintenanceWindows ?? false,
    renamedFrom: metadata.annotations?.[RENAMED_FROM],
    importedVersions: readImportedVersions(metadata.annotations, origin),
    origin,
  };
}
