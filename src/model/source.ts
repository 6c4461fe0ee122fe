import { posix } from 'node:path';
import { append } from '../memo/memo.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { scanFiles, VENDOR_FOLDER } from '../source/scan.js';
import type { Tree } from '../source/tree.js';
import { within } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';
import { type Catalog, type CatalogModule, catalogModule } from './catalog.js';
import { type Cluster, clusterNameOf, isClusterName, readCluster } from './cluster.js';
import { findDocuments } from './documents.js';
import { conflictBetween } from './duplicates.js';
import { readLandscape } from './landscape.js';
import { readReleaseMeta } from './release-meta.js';
import { readSettings, type Settings, SETTINGS_FILE } from './settings/settings.js';
import { moduleNameOf, readTemplate } from './template.js';

/** Everything that users committed, validated. */
export interface Source {
  tree: Tree;
  /** Paths that were not searched. */
  skipped: ReadonlySet<string>;
  settings: Settings;
  catalog: Catalog;
  clusters: Map<string, Cluster>;
  /** Clusters whose Kyma was found, but is invalid. They are not among `clusters`. */
  invalidClusters: Map<string, Problem[]>;
  /** Faults that could hide any object. While there is one, nothing is uninstalled. */
  unreadable: Problem[];
  /** Documents in this project's own formats, not yet validated. */
  ownDocuments: YamlDocument[];
}

export interface SourceOptions {
  /** Paths that are not searched, such as the output folder. */
  skip?: string[];
  progress?: Progress;
}

/** Throws only for faulty settings. Every other fault is kept with the cluster or module that it belongs to. */
export function readSource(tree: Tree, { skip = [], progress }: SourceOptions = {}): Source {
  const settings = readSettings(tree);
  const skipped = new Set(
    [SETTINGS_FILE, VENDOR_FOLDER, ...skip, ...(settings.ignore ?? [])].map((path) =>
      posix.join(path).replace(/\/$/, ''),
    ),
  );
  const { documents, unreadable } = findDocuments(scanFiles(tree, skipped), progress);

  const validClusterName = (document: YamlDocument): string | undefined => {
    const name = clusterNameOf(document);
    return name !== undefined && isClusterName(name) ? name : undefined;
  };
  const kymas = readAll(documents.Kyma, readCluster, validClusterName, unreadable);
  (settings.landscapes ?? []).forEach((landscape, index) => {
    try {
      append(kymas.valid, landscape.name, readLandscape(landscape, within(settings.origin, 'landscapes', index)));
    } catch (error) {
      append(kymas.invalid, landscape.name, ...problemsOf(error));
    }
  });
  const templates = readAll(documents.ModuleTemplate, readTemplate, moduleNameOf, unreadable);
  const releases = readAll(documents.ModuleReleaseMeta, readReleaseMeta, moduleNameOf, unreadable);

  const catalog: Catalog = new Map();
  for (const name of [templates, releases]
    .flatMap(({ valid, invalid }) => [...valid.keys(), ...invalid.keys()])
    .sort()) {
    const invalid = [templates, releases].flatMap((read) => read.invalid.get(name) ?? []);
    catalog.set(name, catalogModule(name, templates.valid.get(name) ?? [], releases.valid.get(name) ?? [], invalid));
  }
  const clusters = uniqueClusters(kymas);
  return {
    tree,
    skipped,
    settings,
    catalog,
    clusters,
    invalidClusters: kymas.invalid,
    unreadable,
    ownDocuments: documents.own,
  };
}

interface ReadByName<T> {
  valid: Map<string, T[]>;
  invalid: Map<string, Problem[]>;
}

function readAll<T>(
  documents: YamlDocument[],
  read: (document: YamlDocument) => T,
  nameOf: (document: YamlDocument) => string | undefined,
  nameless: Problem[],
): ReadByName<T> {
  const result: ReadByName<T> = { valid: new Map(), invalid: new Map() };
  for (const document of documents) {
    const name = nameOf(document);
    try {
      const value = read(document);
      if (name !== undefined) append(result.valid, name, value);
    } catch (error) {
      if (name === undefined) nameless.push(...problemsOf(error));
      else append(result.invalid, name, ...problemsOf(error));
    }
  }
  return result;
}

function uniqueClusters({ valid, invalid }: ReadByName<Cluster>): Map<string, Cluster> {
  const clusters = new Map<string, Cluster>();
  for (const [name, [first, ...copies]] of valid) {
    if (!first) continue;
    for (const copy of copies) {
      const conflict = conflictBetween(first, copy, `The cluster ${name}`);
      if (conflict) append(invalid, name, conflict);
    }
    if (copies.length > 0) first.copies = copies.map(({ origin }) => origin);
    if (!invalid.has(name)) clusters.set(name, first);
  }
  return clusters;
}

/** The catalog's modules, and the components of each landscape. */
export function modulesIn({ catalog, clusters }: Source): CatalogModule[] {
  const catalogs = new Set([catalog, ...[...clusters.values()].map((cluster) => cluster.catalog ?? catalog)]);
  return [...catalogs].flatMap((one) => [...one.values()]);
}
