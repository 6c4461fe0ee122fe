import type { ClusterSelection } from '../fleet/decide.js';
import { loadSource } from '../fleet/source-checkout.js';
import type { Cluster, ModuleEntry } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { fail, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { nearest, suggest } from '../problem/suggest.js';
import { DnsLabel } from '../schema/schema.js';
import { locate, type Path, within } from '../yaml/origin.js';
import { chooseClusters } from './choose-clusters.js';
import { editFiles } from './edit-files.js';
import type { Edit } from './edit.js';
import { withdrawApprovals } from './removals.js';

const MOST_PROBLEMS = 10;

export interface ModuleEditOptions extends ClusterSelection {
  /** The folder with `kyma-gitops.yaml`. Default: the current one. */
  source?: string;
  progress?: Progress;
}

export interface ModuleEditResult {
  /** The clusters that were chosen, and those among them whose spec changed. */
  chosen: string[];
  changed: string[];
  files: string[];
  warnings: Problem[];
}

/** An edit below a cluster's `spec.modules`. */
export type EntryEdit = { path: Path } & ({ action: 'remove' } | { action: 'set' | 'append'; value: unknown });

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

/** Makes one change to the chosen clusters' entries, and withdraws their earlier approvals. */
export async function changeModule(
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
      if (cluster.catalog && (entry ?? !inSettings)) {
        fail('landscape', `${cluster.name} is a landscape. Edit its components here.`, locate(cluster.origin));
      }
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

export function refuseUnknown(name: string, { catalog, unreadable }: Source): never {
  const message = `No ModuleTemplate is for a module "${name}". ${suggest(name, catalog.keys())}`;
  throw new ProblemError(...unreadable, { code: 'unknown-module', message });
}

export function requireForm(
  what: string,
  text: string,
  { pattern, patternHint, minLength, maxLength }: typeof DnsLabel,
): void {
  const fits = text.length >= (minLength ?? 0) && text.length <= (maxLength ?? Infinity);
  if (fits && new RegExp(String(pattern)).test(text)) return;
  const length = `${minLength ?? 1} to ${maxLength} characters`;
  fail('invalid-name', `${JSON.stringify(text)} cannot name a ${what}. Use ${length}: ${String(patternHint)}.`);
}
