import { posix } from 'node:path';
import { gitTree } from '../git/git-tree.js';
import { ancestry, commitsSince, type LoggedCommit } from '../git/log.js';
import { append, Memo } from '../memo/memo.js';
import { type Cluster, clusterNameOf, readCluster } from '../model/cluster.js';
import { parseFile } from '../model/documents.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import type { Source } from '../model/source.js';
import { problemsOf } from '../problem/problem.js';
import { HEADER } from '../record/names.js';
import type { ClusterMemory } from '../resolve/cluster-plan.js';
import { lastEntryIn, type Sighting } from '../resolve/last-entry.js';
import { memoryOf } from '../resolve/renames.js';
import type { FleetMemory, History } from '../resolve/resolve-fleet.js';
import { isHidden, isUnder, OBJECT_FILE } from '../source/scan.js';
import { childPath } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { ShapeReader } from '../yaml/shapes.js';
import type { SourceHistory } from './source-checkout.js';

/** What the commits since one render did to the clusters' specs. */
interface Range {
  byCluster: Map<string, (Sighting & { file: string })[]>;
  /** Commits in which a file could hold anything. */
  unreadable: Map<string, Sighting[]>;
  descends: (commit: string, from: string) => boolean;
  atStart: (file: string) => FileVersion['clusters'];
}

interface FileVersion {
  clusters: [name: string, cluster: Cluster | undefined][];
  isUnreadable: boolean;
}

/** Reads as much of the source's history as the vanished entries need, which is usually none. */
export async function loadHistory(
  source: Source,
  git: SourceHistory | undefined,
  memory: FleetMemory,
): Promise<History> {
  const needed = new Set<string>();
  for (const cluster of source.clusters.values()) {
    const own = memoryOf(cluster, memory);
    if (own?.commit && hasVanishedEntry(cluster, own, source)) needed.add(own.commit);
  }
  if (!git || needed.size === 0) return () => 'unknown';

  const ranges = new Map<string, Range | undefined>();
  const versions = new FileVersions();
  for (const since of needed) ranges.set(since, await readRange(source, git, since, versions));
  const committed = await gitTree(git.repository, git.head, git.folder, () => false);
  const trackedFiles = new Memo<string, Set<string>>();
  // The history of a link, or of a file in a submodule, is not the history of its content.
  const isTracked = (file: string): boolean => {
    const folder = posix.dirname(file);
    const list = (): Set<string> =>
      new Set(committed.list(folder).flatMap(({ name, type }) => (type === 'file' ? [name] : [])));
    return trackedFiles.get(folder, list).has(posix.basename(file));
  };

  return (cluster, { name, commit = '' }, module) => {
    const range = ranges.get(commit);
    const { file } = cluster.origin.source;
    if (!range || !isTracked(file)) return 'unknown';
    const sightings = [...new Set([cluster.name, name])].flatMap((known) => range.byCluster.get(known) ?? []);
    const files = new Set([file, ...sightings.map((sighting) => sighting.file)]);
    const blind = [...files].flatMap((path) => range.unreadable.get(path) ?? []);
    // The last render may have had uncommitted edits, so what its commit said counts too.
    const atStart = [...files]
      .flatMap((path) => range.atStart(path))
      .filter(([known]) => known === cluster.name || known === name);
    const unmanaged = atStart.filter(([, old]) =>
      old?.modules?.some((entry) => entry.name === module && !entry.managed),
    );
    return lastEntryIn(
      [...sightings, ...blind, ...unmanaged.map(([, old]) => ({ commit, cluster: old }))],
      module,
      range.descends,
    );
  };
}

function hasVanishedEntry({ modules = [] }: Cluster, { expectation }: ClusterMemory, { catalog }: Source): boolean {
  return expectation.modules.some(
    ({ name, intent }) =>
      intent !== 'release' && !catalog.get(name)?.mandatory && !modules.some((entry) => entry.name === name),
  );
}

async function readRange(
  source: Source,
  git: SourceHistory,
  since: string,
  versions: FileVersions,
): Promise<Range | undefined> {
  const commits = await commitsSince(git.repository, since, git.head);
  if (!commits) return undefined;
  const specFiles = new Set([...source.clusters.values()].map(({ origin }) => origin.source.file));
  const start = await gitTree(git.repository, since, git.folder, (path) => specFiles.has(path));
  // What happened while the source was in another folder cannot be read.
  if (commits.length > 0 && !start.list('.').some(({ name }) => name === SETTINGS_FILE)) return undefined;
  const atStart = (file: string): FileVersion['clusters'] => versions.get(file, since, () => start.read(file)).clusters;
  const changes = commits.flatMap((commit) => sourceFilesIn(commit, git.folder, source.skipped));
  const blobs = await git.repository.blobs(changes.map(({ blob }) => blob));
  const range: Range = { byCluster: new Map(), unreadable: new Map(), descends: ancestry(commits), atStart };
  for (const { commit, file, blob } of changes) {
    const { clusters, isUnreadable } = versions.get(file, blob, () => blobs.get(blob));
    for (const [name, cluster] of clusters) append(range.byCluster, name, { commit, file, cluster });
    if (isUnreadable) append(range.unreadable, file, { commit });
  }
  return range;
}

function sourceFilesIn(
  { id, files }: LoggedCommit,
  folder: string,
  skipped: ReadonlySet<string>,
): { commit: string; file: string; blob: string }[] {
  const prefix = childPath(folder, '');
  return files
    .filter(({ path }) => path.startsWith(prefix) && OBJECT_FILE.test(path))
    .map(({ path, blob }) => ({ commit: id, file: path.slice(prefix.length), blob }))
    .filter(({ file }) => !file.split('/').some(isHidden) && !isUnder(file, skipped));
}

class FileVersions {
  private readonly known = new Memo<string, FileVersion>();
  private readonly reader = new ShapeReader();

  get(file: string, version: string, read: () => Buffer | undefined): FileVersion {
    return this.known.get(`${version} ${file}`, () => readVersion(file, read() ?? Buffer.of(), this.reader));
  }
}

function readVersion(file: string, bytes: Buffer, reader: ShapeReader): FileVersion {
  const text = unlessInvalid(() => decodeText(file, bytes));
  if (!text || text.text.startsWith(HEADER)) return { clusters: [], isUnreadable: !text };
  const { documents, problems } = parseFile(text, reader);
  const clusters = documents
    .filter(({ kind }) => kind === 'Kyma')
    .map(({ document }): FileVersion['clusters'][number] => [
      clusterNameOf(document) ?? '',
      unlessInvalid(() => readCluster(document)),
    ]);
  return { clusters, isUnreadable: problems.length > 0 || clusters.some(([name]) => name === '') };
}

function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    problemsOf(error);
    return undefined;
  }
}
