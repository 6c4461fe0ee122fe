import { type CrdVersion, versionsOf } from '../manifest/crd.js';
import { findImages } from '../manifest/images.js';
import { inventoryOf } from '../manifest/inventory.js';
import { describeObject, isCrd, type KubeObject } from '../record/object.js';
import { isVolume } from '../record/record.js';
import type { Revision } from '../render/revision.js';
import { diffFields } from './field-diff.js';
import type { Highlight } from './report.js';
import { newRights } from './rights.js';

const FIELD_PATH = /^(?:properties\.[-\w]+\.(?:items\.)?)*properties\.[-\w]+$/;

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
        old && schemaChange(name, old.schema, schema),
      ].filter((change) => typeof change === 'string');
    }),
  ];
}

/** The API server prunes a field that the schema has lost from the objects that have it. */
function schemaChange(version: string, before: unknown, after: unknown): string | undefined {
  const changes = diffFields(before, after);
  const lost = changes.flatMap(({ path, after }) =>
    after === undefined && FIELD_PATH.test(path) ? path.replace(/properties\.([-\w]+)|items\./g, '$1') : [],
  );
  if (lost.length > 0) return `drops from the schema of ${version}: ${lost.join(' ')}`;
  return changes.length > 0 ? `changes the schema of ${version}` : undefined;
}

function imageChanges(before: string[], after: string[]): string[] {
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
