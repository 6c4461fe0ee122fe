import { identityOf } from '../manifest/kinds.js';
import { Memo } from '../model/memo.js';
import type { Settings } from '../model/settings/settings.js';
import type { Problem } from '../problem/problem.js';
import { describeObject, identityKey, type KubeObject, type ObjectIdentity } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import type { Base } from './bases.js';
import { kindsOf, type Revision } from './revision.js';
import { stampedDigest } from './stamp.js';

type Inventory = Map<string, { identity: ObjectIdentity; digest: string | undefined }>;

/** Finds objects that two appliers in one cluster would keep overwriting. */
export class Conflicts {
  private readonly inventories = new Memo<readonly KubeObject[], Inventory>();

  constructor(private readonly settings: Pick<Settings, 'kinds'>) {}

  among(revisions: readonly Revision[], base: Base): Problem[] {
    return revisions.flatMap((revision, index) => [
      ...this.between(revision, base.objects, 'the base that kyma-gitops installs'),
      ...revisions
        .slice(0, index)
        .flatMap((other) => this.between(revision, other.objects, `${other.module} ${other.version}`)),
    ]);
  }

  private between(
    { module, version, objects, built }: Revision,
    others: readonly KubeObject[],
    otherName: string,
  ): Problem[] {
    const theirs = this.inventoryOf(others);
    const problems: Problem[] = [];
    for (const [key, { identity, digest }] of this.inventoryOf(objects)) {
      const other = theirs.get(key);
      if (!other || other.digest === digest) continue;
      const message = `${module} ${version} and ${otherName} both ship ${describeObject(identity)}, with different content. Patch it out of one, or do not enable both.`;
      problems.push({ code: 'module-conflict', message, position: built && locate(built.origin) });
    }
    return problems;
  }

  private inventoryOf(objects: readonly KubeObject[]): Inventory {
    return this.inventories.get(objects, () => {
      const kinds = kindsOf(objects, this.settings);
      return new Map(
        objects.map((object) => {
          const identity = identityOf(object, kinds);
          return [identityKey(identity), { identity, digest: stampedDigest(object) }];
        }),
      );
    });
  }
}
