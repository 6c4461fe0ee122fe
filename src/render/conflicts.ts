import { inventoryOf } from '../manifest/inventory.js';
import { stampedDigest } from '../manifest/stamp.js';
import type { Problem } from '../problem/problem.js';
import { describeObject, type KubeObject } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import type { Base } from './bases.js';
import type { Revision } from './revision.js';

/** Objects that two appliers in one cluster would keep overwriting. */
export function conflictsAmong(revisions: readonly Revision[], base: Base): Problem[] {
  return revisions.flatMap((revision, index) => [
    ...conflictsBetween(revision, base.objects, 'the base that kyma-gitops installs'),
    ...revisions
      .slice(0, index)
      .flatMap((other) => conflictsBetween(revision, other.objects, `${other.module} ${other.version}`)),
  ]);
}

function conflictsBetween(
  { module, version, objects, built }: Revision,
  others: readonly KubeObject[],
  otherName: string,
): Problem[] {
  const theirs = inventoryOf(others);
  const problems: Problem[] = [];
  for (const [key, { identity, object }] of inventoryOf(objects)) {
    const other = theirs.get(key)?.object;
    if (!other || stampedDigest(other) === stampedDigest(object)) continue;
    const message = `${module} ${version} and ${otherName} both ship ${describeObject(identity)}, with different content. Patch it out of one, or do not enable both.`;
    problems.push({ code: 'module-conflict', message, position: built && locate(built.origin) });
  }
  return problems;
}
