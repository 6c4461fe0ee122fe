import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../../git/repository.js';
import type { SettingsChoices } from '../../init/settings-text.js';
import type { KubeconfigChoice } from '../../kube/kubeconfig.js';
import { deliveryLookup } from '../../model/delivery.js';
import { SETTINGS_FILE } from '../../model/settings/settings.js';
import { readSource, type Source } from '../../model/source.js';
import { type Stage, withStage } from '../../output/stage.js';
import { writeChanges } from '../../output/write-folder.js';
import { fail, type Problem, ProblemError } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import type { Files } from '../../render/layout.js';
import { folderTree, relativePath } from '../../source/folder-tree.js';
import { isOutside, startOf } from '../../source/tree.js';
import { importCatalog } from './catalog.js';
import { type ClusterOptions, importClusters } from './clusters.js';
import { readDumps, STDIN } from './dump.js';
import { type Inventory, takeInventory } from './inventory.js';
import { Report } from './report.js';
import { importedSettings } from './settings.js';

export interface ImportOptions extends ClusterOptions, SettingsChoices, KubeconfigChoice {
  /** The source folder to make, or to add to. */
  to: string;
  /** Files or folders that `kubectl get` wrote, or `-`. Without any, the cluster of the kubeconfig is read. */
  dumps?: string[];
  progress?: Progress;
}

export interface ImportResult {
  /** Paths under `to`. All are new. */
  written: string[];
  clusters: number;
  templates: number;
  pins: number;
  warnings: Problem[];
  /** About objects that were left out. The others are imported. */
  errors: Problem[];
}

/** Turns lifecycle-manager's objects into a source tree whose first render upgrades nothing. */
export async function importFleet(options: ImportOptions): Promise<ImportResult> {
  const { to, dumps = [], progress } = options;
  for (const dump of dumps) refuseDumpInTree(dump, to);
  if (lstatSync(realPath(to), { throwIfNoEntry: false })?.isDirectory() === false) {
    fail('not-a-folder', `${to} is not a folder. Name another with --to.`);
  }
  const inventory = await takeInventory(
    dumps.length > 0 ? readDumps(dumps, progress) : (await import('./live.js')).readLive(options, progress),
  );
  if (inventory.Kyma.length + inventory.ModuleTemplate.length + inventory.ModuleReleaseMeta.length === 0) {
    const message =
      'Found no Kyma, ModuleTemplate or ModuleReleaseMeta. Dump them with `kubectl get kymas,moduletemplates,modulereleasemetas --all-namespaces -o json`.';
    throw new ProblemError(...inventory.problems, { code: 'nothing-to-import', message });
  }
  const write = async (stage: Stage): Promise<ImportResult> => {
    const { files, ...result } = planImport(inventory, options);
    refuseTakenPaths(files, to);
    await writeChanges(to, stage, { writes: files, deletes: [] }, progress);
    return { ...result, written: [...files.keys()] };
  };
  return withStage(to, write, progress);
}

function planImport(inventory: Inventory, options: ImportOptions): Omit<ImportResult, 'written'> & { files: Files } {
  const report = new Report();
  const tree = folderTree(options.to);
  const settings = tree.read(SETTINGS_FILE) ? undefined : importedSettings(options, inventory.repositories);
  const read = (path: string): Buffer | undefined =>
    path === SETTINGS_FILE && settings ? Buffer.from(settings) : tree.read(path);
  const existing = readSource({ ...tree, read }, { progress: options.progress });
  requireReadable(existing);

  const modules = importCatalog(inventory, existing.catalog, report);
  const known = new Set([...existing.clusters.keys(), ...existing.invalidClusters.keys()]);
  const clusters = importClusters(inventory, modules, known, options, report);
  if (clusters.files.size > 0 && deliveryLookup(existing.settings)({}).kyma.name === 'default') {
    const remedy = `While it runs, add "kyma: {name: gitops, installCRD: false}" to ${SETTINGS_FILE}.`;
    report.warn('shared-kyma', `The settings would overwrite lifecycle-manager's Kyma CR "default". ${remedy}`);
  }
  return {
    // Clusters come last, so that an interrupted import can be repeated.
    files: new Map([...(settings ? [[SETTINGS_FILE, settings] as const] : []), ...modules.files, ...clusters.files]),
    clusters: clusters.files.size,
    templates: modules.added.length,
    pins: clusters.pins,
    warnings: report.warnings,
    errors: [...inventory.problems, ...report.errors],
  };
}

function refuseDumpInTree(dump: string, to: string): void {
  if (dump === STDIN || isOutside(relativePath(realPath(to), realPath(dump)))) return;
  fail('dump-in-tree', `${dump} is inside ${to}, so it would be committed with any credentials in it. Move it out.`);
}

// What such a file hides would be imported a second time, or give other versions than the pins allow for.
function requireReadable({ unreadable, catalog }: Source): void {
  const problems = [...unreadable, ...[...catalog.values()].flatMap((module) => module.problems)];
  if (problems.length > 0) throw new ProblemError(...problems);
}

function refuseTakenPaths(files: Files, to: string): void {
  const taken = [...files.keys()].find((path) => lstatSync(join(to, path), { throwIfNoEntry: false }));
  if (taken === undefined) return;
  fail(
    'file-exists',
    'The import needs this name for another object. Rename the file. Nothing was written.',
    startOf(taken),
  );
}
