import { templateFor } from '../../model/catalog.js';
import { type Cluster, clusterNameOf, hasKymaFlag, isClusterName, readCluster } from '../../model/cluster.js';
import { fail, formatPosition } from '../../problem/problem.js';
import { listAt, textAt } from '../../record/fields.js';
import { CLUSTER_KEY, KYMA_API_VERSION, KYMA_GROUP } from '../../record/names.js';
import { type Labels, valueAt } from '../../record/object.js';
import type { Files } from '../../render/layout.js';
import { locate, type Origin } from '../../yaml/origin.js';
import type { YamlDocument } from '../../yaml/read.js';
import type { ImportedCatalog } from './catalog.js';
import { withoutCredentials } from './credentials.js';
import { entriesOf, type EntryContext } from './entries.js';
import { type Installed, installedIn } from './installed.js';
import type { Inventory } from './inventory.js';
import { KymaWriter } from './kyma-text.js';
import { ownLabels } from './labels.js';
import type { Report } from './report.js';

export interface ClusterOptions {
  /** For a dump of one cluster. */
  name?: string;
  /** Leave every module with its present installer, to move them one at a time. */
  unmanaged?: boolean;
}

export interface ImportedClusters {
  files: Files;
  /** How many modules are pinned, since their channel would give another version. */
  pins: number;
}

export function importClusters(
  inventory: Inventory,
  modules: ImportedCatalog,
  existing: ReadonlySet<string>,
  { name: givenName, unmanaged }: ClusterOptions,
  report: Report,
): ImportedClusters {
  const kymas = inventory.Kyma.filter(({ value }) => !isRenderedByUs(value));
  if (givenName !== undefined && kymas.length > 1) {
    fail('several-kymas', `--name names one cluster, but there are ${kymas.length} Kymas. Leave it out.`);
  }
  const mandatory = [...modules.catalog.values()].filter((module) => module.mandatory).map(({ name }) => name);
  const imported: ImportedClusters = { files: new Map(), pins: 0 };
  const writer = new KymaWriter();
  const origins = new Map<string, Origin>();

  const add = (document: YamlDocument): void => {
    const name = givenName ?? nameOf(document);
    const warn = (code: string, message: string): void => report.warn(code, message, name);
    if (existing.has(name))
      return warn('already-imported', 'The tree has this cluster already, and keeps it as it is.');
    if (valueAt(document.value, 'metadata', 'deletionTimestamp')) {
      return warn('being-deleted', 'The Kyma is being deleted, so it is left out.');
    }
    const installed = installedIn(document.value, inventory);
    const cluster = withGatesOpen(readSpec(document, name, warn), installed, modules);
    const context: EntryContext = { ...modules, cluster, installed, unmanaged, warn };
    warnOfGaps(document.value, context, mandatory);
    const entries = entriesOf(context, mandatory);
    const isKept = (module: string): boolean =>
      mandatory.includes(module) || entries.some((entry) => entry.name === module);
    const versions = new Map([...installed.versions].filter(([module]) => isKept(module)).sort());
    const text = writer.write(cluster, entries, versions);

    const file = `clusters/${name}.yaml`;
    const first = origins.get(name);
    if (first && imported.files.get(file) === text) return;
    if (first) {
      imported.files.delete(file);
      const message = `Another Kyma, at ${formatPosition(locate(first))}, also names cluster ${name}. Neither is imported. Import each alone, with --name.`;
      fail('duplicate-object', message, locate(document.origin));
    }
    origins.set(name, document.origin);
    imported.files.set(file, text);
    imported.pins += entries.filter(({ version }) => version).length;
  };
  for (const document of kymas) report.attempt(() => add(document));
  return imported;
}

function isRenderedByUs(kyma: unknown): boolean {
  return textAt(kyma, 'metadata', 'annotations', CLUSTER_KEY) !== undefined;
}

function nameOf(document: YamlDocument): string {
  const name = clusterNameOf(document);
  if (name !== undefined && isClusterName(name)) return name;
  return fail(
    'no-name',
    'Neither this Kyma nor its file has a name that suits a cluster. Give one with --name.',
    locate(document.origin),
  );
}

function readSpec({ value, origin }: YamlDocument, name: string, warn: EntryContext['warn']): Cluster {
  const labels = withoutCredentials(ownLabels(valueAt(value, 'metadata', 'labels')), ([key]) =>
    warn('credential-removed', `Left out the label ${key}, which looks like a credential. If it is none, put it back.`),
  );
  const kyma = {
    apiVersion: KYMA_API_VERSION,
    kind: 'Kyma',
    metadata: { name, labels },
    spec: valueAt(value, 'spec') ?? {},
  };
  return readCluster({ value: kyma, origin });
}

/** Only the control plane's copy of a Kyma has the labels that let it have a beta or internal module. */
function withGatesOpen(cluster: Cluster, { versions }: Installed, { catalog }: ImportedCatalog): Cluster {
  const gates: Labels = {};
  for (const [name, version] of versions) {
    const module = catalog.get(name);
    const template = module && !module.mandatory ? templateFor(module, version) : undefined;
    for (const gate of ['beta', 'internal'] as const) if (template?.[gate]) gates[`${KYMA_GROUP}/${gate}`] = 'true';
  }
  return { ...cluster, labels: { ...gates, ...cluster.labels } };
}

function warnOfGaps(kyma: unknown, { cluster, installed, warn }: EntryContext, mandatory: readonly string[]): void {
  const listed = new Set(cluster.modules?.map(({ name }) => name));
  if (listed.size > 0 && installed.versions.size + listAt(kyma, 'status', 'modules').length === 0) {
    warn('no-status', 'The Kyma has no status, so its modules count as not installed, and follow their channels.');
  }
  for (const name of mandatory.filter((module) => !installed.versions.has(module))) {
    warn('no-manifest', `No Manifest shows which version of the mandatory ${name} runs, so it follows its mandate.`);
  }
  for (const name of installed.versions.keys()) {
    if (!listed.has(name) && !mandatory.includes(name))
      warn('not-listed', `${name} is installed but not listed, so it is left out.`);
  }
  if (hasKymaFlag(cluster.labels, 'skip-reconciliation')) {
    warn(
      'paused',
      'The Kyma is labelled skip-reconciliation. No module is rendered until you delete that label in git.',
    );
  }
}
