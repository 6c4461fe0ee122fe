import type { Repository } from './repository.js';

export interface LoggedCommit {
  id: string;
  parents: string[];
  /** The files that it added or changed. For a merge, against each parent. */
  files: { path: string; blob: string }[];
}

/** The commits after `since` up to `head`, newest first. Undefined if they cannot all be had. */
export async function commitsSince(
  repository: Repository,
  since: string,
  head: string,
): Promise<LoggedCommit[] | undefined> {
  if (since === head) return [];
  if (!(await repository.isAncestor(since, head))) return undefined;
  const format = [
    '--format=%H %P',
    '--raw',
    '-z',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
    '--diff-merges=separate',
  ];
  const commits = parseLog(await repository.run(['log', '--topo-order', '--root', ...format, `${since}..${head}`]));
  // A shallow clone shows the commits at its edge without parents.
  const mayBeCut = commits.some(({ parents }) => parents.length === 0);
  return mayBeCut && (await repository.run(['rev-parse', '--is-shallow-repository'])) === 'true' ? undefined : commits;
}

function parseLog(log: string): LoggedCommit[] {
  const commits = new Map<string, LoggedCommit>();
  const fields = log.split('\0');
  let commit: LoggedCommit | undefined;
  for (let index = 0; index < fields.length; index++) {
    const [first = '', ...rest] = (fields[index] ?? '').trim().split(' ');
    if (first.startsWith(':')) {
      const [mode, , blob = ''] = rest;
      const path = fields[++index] ?? '';
      if (mode?.startsWith('100')) commit?.files.push({ path, blob });
    } else if (first) {
      commit = commits.get(first) ?? { id: first, parents: rest, files: [] };
      commits.set(first, commit);
    }
  }
  return [...commits.values()];
}

/** Tells whether one of these commits is a proper descendant of another. */
export function ancestry(commits: readonly LoggedCommit[]): (commit: string, from: string) => boolean {
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  const known = new Map<string, Set<string>>();
  return (commit, from) => {
    let ancestors = known.get(commit);
    if (!ancestors) {
      ancestors = new Set(parentsOf.get(commit));
      for (const ancestor of ancestors) for (const parent of parentsOf.get(ancestor) ?? []) ancestors.add(parent);
      known.set(commit, ancestors);
    }
    return ancestors.has(from);
  };
}
