import { append } from '../memo/memo.js';
import { isRecord } from '../record/object.js';
import { requireKnownFormat } from '../render/expectation-block.js';
import { LOCK_FILE } from '../render/layout.js';
import { parseJson } from '../yaml/json.js';

const LOCK_FORMAT = 1;

/** Every rendered cluster, with the source commit of its last clean render if it had one. */
export type Lock = Map<string, string | undefined>;

/** The commonest commit is written once, so that a new source commit changes one line. */
export function writeLock(lock: Lock): string {
  const clusters = [...lock.keys()].sort();
  const byCommit = new Map<string | null, string[]>();
  for (const cluster of clusters) append(byCommit, lock.get(cluster) ?? null, cluster);
  const [[commit] = [null], ...others] = [...byCommit].sort(([, a], [, b]) => b.length - a.length);
  const exceptions = Object.fromEntries(others.flatMap(([other, names]) => names.map((name) => [name, other])));
  return `${JSON.stringify({ format: LOCK_FORMAT, commit, exceptions, clusters }, null, 2)}\n`;
}

/** Undefined if the text is no lock. */
export function readLock(text: string): Lock | undefined {
  const value = parseJson(text);
  if (!isRecord(value)) return undefined;
  requireKnownFormat(value.format, LOCK_FORMAT, LOCK_FILE);
  const { format, commit, exceptions, clusters } = value;
  if (format !== LOCK_FORMAT || !isRecord(exceptions) || !Array.isArray(clusters)) return undefined;
  return new Map(
    clusters.map(String).map((name) => {
      const own = Object.hasOwn(exceptions, name) ? exceptions[name] : commit;
      return [name, typeof own === 'string' && /^[0-9a-f]{40,64}$/.test(own) ? own : undefined];
    }),
  );
}
