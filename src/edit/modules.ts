// What `module enable`, `disable` and `unmanage` change in the source.
import type { ClusterSelection } from '../fleet/decide.js';
import { loadSource } from '../fleet/source-checkout.js';
import type { CatalogModule } from '../model/catalog.js';
import type { Cluster, ModuleEntry } from '../model/cluster.js';
import { Channel, DnsLabel, Version } from '../model/schema.js';
import type { Source } from '../model/source.js';
import { fail, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { nearest, suggest } from '../problem/suggest.js';
import type { CustomResourcePolicy } from '../record/expectation.js';
import { chooseVersion } from '../resolve/choose-version.js';
import { closedGate } from '../resolve/gates.js';
import { locate, type Path, within } from '../yaml/origin.js';
import { chooseClusters } from './choose-clusters.js';
import { editFiles } from './edit-files.js';
import type { Edit } from './edit.js';
import { type ApprovalOptions, approveRemoval, withdrawApprovals } from './removals.js';

const MOST_PROBLEMS = 10;

export interface ModuleEditOptions extends ClusterSelection {
  /** The folder with `kyma-gitops.yaml`. Default: the current one. */
  source?: string;
  progress?: Progress;
}

export interface EnableOptions extends ModuleEditOptions {
  channel?: string;
  pin?: string;
  customResourcePolicy?: CustomResourcePolicy;
  /** Leave out the clusters that do not list the module. */
  listed?: boolean;
  /** Delete pins. This adds no entry, and leaves an unmanaged one unmanaged. */
  unpin?: boolean;
}

export interface ModuleEditResult {
  /** The clusters that were chosen, and those among them whose spec changed. */
  chosen: string[];
  changed: string[];
  files: string[];
  warnings: Problem[];
}

/** An edit below a cluster's `spec.modules`. */
type EntryEdit = { path: Path } & ({ action: 'remove' } | { action: 'set' | 'append'; value: unknown });

interface Listing {
  cluster: Cluster;
  entry?: ModuleEntry;
  index: number;
  warn: (problem: Problem) => void;
}

interface ModuleChange {
  inSpec: (listing: Listing) => EntryEdit[];
  inSettings?: Edit;
}

/** Lists the module, or manages it again. Fields that no option names stay as they are. */
export function enableModule(name: string, options: EnableOptions): Promise<ModuleEditResult> {
  const { channel, pin: version, customResourcePolicy, listed, unpin } = options;
  if (channel !== undefined) requireForm('channel', channel, Channel);
  if (version !== undefined) requireForm('version', version, Version);
  return changeModule(name, options, (source) => {
    const module = source.catalog.get(name) ?? refuseUnknown(name, source);
    if (module.problems.length > 0) throw new ProblemError(...module.problems);
    return {
      inSpec({ cluster, entry, index, warn }) {
        if (!entry && (listed || unpin)) return [];
        const present: Record<string, unknown> = { ...entry, customResourcePolicy: entry?.policy };
        const fields = Object.entries({ channel, version, customResourcePolicy }).filter(
          ([key, value]) => value !== undefined && value !== present[key],
        );
        const obsolete = unpin ? entry?.version && 'version' : entry?.managed === false && 'managed';
        if (entry && fields.length === 0 && !obsolete) return [];

        const origin = entry?.origin ?? within(cluster.origin, 'spec', 'modules');
        const wanted = { channel: channel ?? entry?.channel, version: unpin ? undefined : (version ?? entry?.version) };
        requireInstallable(module, cluster, { name, managed: true, policy: 'Ignore', origin, ...wanted });
        if (!entry) return [{ action: 'append', path: [], value: { name, ...Object.fromEntries(fields) } }];
        if (channel && wanted.version) {
          const message = `${cluster.name} stays pinned to ${wanted.version}. Add --unpin to follow the channel.`;
          warn({ code: 'pinned', message, position: locate(origin, 'version') });
        }
        const edits = fields.map(([key, value]): EntryEdit => ({ action: 'set', path: [index, key], value }));
        return obsolete ? [...edits, { action: 'remove', path: [index, obsolete] }] : edits;
      },
    };
  });
}

/** Takes the module out of the specs, and approves its removal, also where it has left them already. */
export function disableModule(name: string, options: ModuleEditOptions & ApprovalOptions): Promise<ModuleEditResult> {
  return changeModule(name, options, (source, clusters) => {
    const mandate = source.catalog.get(name)?.mandatory;
    if (mandate) {
      fail('mandatory-module', `${name} is mandatory. Take this mandate away first.`, locate(mandate.origin));
    }
    return {
      inSettings: approveRemoval(source.settings, name, clusters, options),
      inSpec({ cluster, entry, index }) {
        if (entry && !entry.managed) {
          const remedy = `To uninstall it, enable it and let that reach the cluster first. To leave it there, delete the entry.`;
          fail(
            'unmanaged-module',
            `${name} is unmanaged in ${cluster.name}. ${remedy}`,
            locate(entry.origin, 'managed'),
          );
        }
        return entry ? [{ action: 'remove', path: [index] }] : [];
      },
    };
  });
}

/** A cluster that is named gets an entry even if it has none, which stops a removal that is under way. */
export function unmanageModule(name: string, options: ModuleEditOptions): Promise<ModuleEditResult> {
  return changeModule(name, options, (source) => ({
    inSpec({ entry, index }) {
      if (entry) return entry.managed ? [{ action: 'set', path: [index, 'managed'], value: false }] : [];
      const isMeant = options.clusters ?? source.catalog.get(name)?.mandatory;
      return isMeant ? [{ action: 'append', path: [], value: { name, managed: false } }] : [];
    },
  }));
}

async function changeModule(
  name: string,
  options: ModuleEditOptions,
  changeFor: (source: Source, clusters: Cluster[]) => ModuleChange,
): Promise<ModuleEditResult> {
  requireForm('module', name, DnsLabel);
  const source = await loadSource({ source: options.source, progress: options.progress });
  const { clusters, warnings } = chooseClusters(source, options);
  const { inSpec, inSettings } = changeFor(source, clusters);
  warnings.push(...doubtsAbout(name, source, clusters));

  const problems: Problem[] = [];
  const changed: string[] = [];
  const concerned: Cluster[] = [];
  const specEdits = clusters.flatMap((cluster) => {
    if (problems.length >= MOST_PROBLEMS) return [];
    try {
      const index = cluster.modules?.findIndex((entry) => entry.name === name) ?? -1;
      const entry = cluster.modules?.[index];
      const edits = inSpec({ cluster, entry, index, warn: (problem) => warnings.push(problem) });
      if (edits.length > 0) changed.push(cluster.name);
      if (entry || edits.length > 0 || inSettings) concerned.push(cluster);
      return [cluster.origin, ...(cluster.copies ?? [])].flatMap((origin) =>
        edits.map(({ path, ...edit }) => ({ ...edit, at: within(origin, 'spec', 'modules', ...path) })),
      );
    } catch (error) {
      problems.push(...problemsOf(error));
      return [];
    }
  });
  if (problems.length > 0) throw new ProblemError(...problems);

  // An earlier approval must not outlive this decision: it may allow volumes to be deleted.
  const settingsEdits = withdrawApprovals(source.settings, name, concerned).concat(inSettings ?? []);
  const files = editFiles(options.source ?? '.', settingsEdits.concat(specEdits), options.progress);
  return { chosen: clusters.map((cluster) => cluster.name), changed, files, warnings };
}

/** A module may still be installed after its templates and entries are gone, so only a likely typo is refused. */
function doubtsAbout(name: string, source: Source, clusters: Cluster[]): Problem[] {
  if (source.catalog.has(name) || clusters.some(({ modules }) => modules?.some((entry) => entry.name === name))) {
    return [];
  }
  if (nearest(name, source.catalog.keys())) refuseUnknown(name, source);
  return [{ code: 'unknown-module', message: `No template and no chosen spec names "${name}". Check the name.` }];
}

function refuseUnknown(name: string, { catalog, unreadable }: Source): never {
  const message = `No ModuleTemplate is for a module "${name}". ${suggest(name, catalog.keys())}`;
  throw new ProblemError(...unreadable, { code: 'unknown-module', message });
}

function requireForm(what: string, text: string, { pattern, patternHint, minLength, maxLength }: typeof Channel): void {
  const fits = text.length >= (minLength ?? 0) && text.length <= (maxLength ?? Infinity);
  if (fits && new RegExp(String(pattern)).test(text)) return;
  const length = `${minLength ?? 1} to ${maxLength} characters`;
  fail('invalid-name', `${JSON.stringify(text)} cannot name a ${what}. Use ${length}: ${String(patternHint)}.`);
}

// The next render would otherwise fail for this cluster.
function requireInstallable(module: CatalogModule, cluster: Cluster, entry: ModuleEntry): void {
  const { template, chosenBy } = chooseVersion(module, cluster, entry);
  const gate = chosenBy !== 'mandate' && closedGate(module, template, cluster);
  if (gate) fail('closed-gate', gate.text, locate(entry.origin));
}
