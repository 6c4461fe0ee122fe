import { existsSync, readFileSync } from 'node:fs';
import { readSnapshotText } from '../model/snapshot-text.js';
import { fail, messageOf } from '../problem/problem.js';
import { textAt } from '../record/fields.js';
import { type ClusterSnapshot, readSnapshot, writeSnapshot } from '../rollout/snapshot.js';
import { byName, startOf } from '../source/tree.js';
import { writeAtomically } from '../tool/write-atomically.js';
import { decodeText } from '../yaml/decode.js';
import { readYaml } from '../yaml/read.js';

/** The reports that a file holds so far. Throws for a file that is something else, which must not be overwritten. */
export function readSnapshotFile(file: string): ClusterSnapshot[] {
  if (!existsSync(file)) return [];
  const source = decodeText(file, bytesOf(file));
  const documents = readSnapshotText(source) ?? readYaml(source);
  if (documents.some(({ value }) => textAt(value, 'kind') !== 'StatusSnapshot')) {
    fail('not-a-snapshot', 'This file is no snapshot, so it is not overwritten. Name another.', startOf(file));
  }
  return documents.flatMap(readSnapshot);
}

export function writeSnapshotFile(file: string, reports: Iterable<ClusterSnapshot>): void {
  writeAtomically(file, writeSnapshot([...reports].sort(byName)));
}

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    return fail('unreadable', `Cannot read ${file} (${messageOf(error)}). Name a file.`);
  }
}
