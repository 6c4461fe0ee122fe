import { fail } from '../../problem/problem.js';
import { canonicalJson } from '../../record/digest.js';
import { type ComponentDescriptor, describeComponent } from '../descriptor.js';
import { lastRepository, tagOfVersion } from '../location.js';
import { writeDescriptor } from '../write-descriptor.js';
import { addComponent } from './artifact.js';
import { findComponent, type StoredComponent } from './component.js';
import { withLayout } from './layout.js';
import { placeOfComponent, type Repository } from './repository.js';

export type Outcome = 'copied' | 'present';

/** A published version is replaced only if `overwrite` says so, or to give it more signatures. */
export async function publishComponent(
  { descriptor, text, pullBlobs }: Pick<StoredComponent, 'descriptor' | 'text' | 'pullBlobs'>,
  target: Repository,
  overwrite: boolean,
): Promise<Outcome> {
  const { component } = descriptor;
  const { store, repository } = placeOfComponent(target, component.name);
  const tag = tagOfVersion(component.version);
  const isTaken = (await store.occupant(repository, tag)) !== undefined;
  const present = isTaken ? (await findComponent(target, component))?.descriptor : undefined;
  if (present && includes(present, descriptor)) return 'present';
  if (present && !overwrite && !includes(descriptor, present)) {
    const fault = `${target.title} already has another ${describeComponent(component)}`;
    fail('conflict', `${fault}. Use a new version, or replace it with --overwrite.`);
  }
  await withLayout(async (layout) => {
    await pullBlobs(layout);
    const placed = withContext(descriptor, target);
    await store.push(layout, await addComponent(layout, placed, writeDescriptor(placed, text)), repository, tag);
  });
  return 'copied';
}

/** A descriptor lists the registries that it has been in. A ModuleTemplate's copy finds its blobs by that. */
function withContext(descriptor: ComponentDescriptor, { prefix }: Repository): ComponentDescriptor {
  const { component } = descriptor;
  if (prefix === undefined || lastRepository(component.repositoryContexts) === prefix) return descriptor;
  const [baseUrl, ...path] = prefix.split('/');
  const here = { type: 'OCIRegistry', baseUrl, subPath: path.join('/'), componentNameMapping: 'urlPath' };
  return { ...descriptor, component: { ...component, repositoryContexts: [...component.repositoryContexts, here] } };
}

/** Whether `whole` is `part` but for what signing adds: signatures and digests. */
function includes(whole: ComponentDescriptor, part: ComponentDescriptor): boolean {
  const { resources, componentReferences } = whole.component;
  const completed = <T extends { digest?: unknown }>(items: T[], known: T[]): T[] =>
    items.map((item, index) => ({ ...item, digest: item.digest ?? known[index]?.digest }));
  const expected = {
    ...part.component,
    repositoryContexts: whole.component.repositoryContexts,
    resources: completed(part.component.resources, resources),
    componentReferences: completed(part.component.componentReferences, componentReferences),
  };
  const signatures = new Set(whole.signatures?.map(canonicalJson));
  return (
    canonicalJson(expected) === canonicalJson(whole.component) &&
    (part.signatures ?? []).every((signature) => signatures.has(canonicalJson(signature)))
  );
}
