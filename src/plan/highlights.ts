import { type CrdVersion, versionsOf } from '../manifest/crd.js';
import { findImages } from '../manifest/images.js';
import { inventoryOf } from '../manifest/inventory.js';
import { isCrd } from '../manifest/kinds.js';
import { canonicalJson } from '../record/digest.js';
import { describeObject, type KubeObject } from '../record/object.js';
import { isVolume } from '../record/record.js';
import type { Revision } from '../render/revision.js';
import type { Highlight } from './report.js';
import { newRights } from './rights.js';

/** What a reviewer should see of a step between revisions. `moved` has the keys of objects that another module takes. */
export function highlightsOf(before: Revision | undefined, after: Revision, moved: ReadonlySet<string>): Highlight[] {
  const oldObjects = before?.objects ?? [];
  const kept = inventoryOf(after.objects);
  const deleted = [...inventoryOf(oldObjects)].flatMap(([key, { identity }]) =>
    kept.has(key) || moved.has(key) || isVolume(identity)
      ? []
      : describeObject(identity) + (isCrd(identity) ? ', once it has no instances' : ''),
  );
  const topic = (name: Highlight['topic'], texts: string[]): Highlight[] =>
    texts.map((text) => ({ topic: name, text }));
  return [
    ...topic('deletes', deleted),
    ...topic('rights', newRights(oldObjects, after.objects)),
    ...topic('crd', crdChanges(oldObjects, after.objects)),
    ...topic(
      'image',
      imageChanges(findImages(oldObjects, before?.defaultCR), findImages(after.objects, after.defaultCR)),
    ),
  ];
}

function crdChanges(before: readonly KubeObject[], after: readonly KubeObject[]): string[] {
  const oldCrds = new Map(before.filter(isCrd).map((crd) => [crd.metadata.name, crd]));
  return after.filter(isCrd).flatMap((crd) => {
    const old = oldCrds.get(crd.metadata.name);
    const changes = old ? versionChanges(versionsOf(old), versionsOf(crd)) : ['is new'];
    return changes.length > 0 ? `${crd.metadata.name} ${changes.join(', ')}` : [];
  });
}

function versionChanges(before: CrdVersion[], after: CrdVersion[]): string[] {
  const dropped = before.filter(({ name }) => !after.some((version) => version.name === name));
  return [
    ...dropped.map(({ name }) => `drops ${name}`),
    ...after.flatMap(({ name, served, storage, schema }) => {
      const old = before.find((version) => version.name === name);
      return [
        !old && `adds ${name}`,
        old && old.served !== served && `${served ? 'serves' : 'stops serving'} ${name}`,
        storage && !old?.storage && `moves storage to ${name}`,
        old && canonicalJson(old.schema) !== canonicalJson(schema) && `changes the schema of ${name}`,
      ].filter((change) => typeof change === 'string');
    }),
  ];
}

export function imageChanges(before: string[], after: string[]): string[] {
  const repositoryOf = (image: string): string => image.replace(/(?::[^/@]*)?(?:@.*)?$/, '');
  const gone = before.filter((image) => !after.includes(image));
  return after
    .filter((image) => !before.includes(image))
    .map((image) => {
      const repository = repositoryOf(image);
      const old = gone.find((other) => repositoryOf(other) === repository);
      return old ? `${old} → ${image.slice(repository.length + 1)}` : `${image} is new`;
    });
}
