import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail } from '../../problem/problem.js';
import { suggest } from '../../problem/suggest.js';
import { MAX_FILE_BYTES, refuseLargeFile } from '../../source/tree.js';
import { writeAtomically } from '../../tool/write-atomically.js';
import { type ComponentDescriptor, type ComponentId, describeComponent } from '../descriptor.js';
import {
  DESCRIPTORS_FOLDER,
  formatComponentAddress,
  parseComponentAddress,
  tagOfVersion,
  versionOfTag,
} from '../location.js';
import { parseDescriptor } from '../read-descriptor.js';
import { writeDescriptor } from '../write-descriptor.js';
import { addComponent, DESCRIPTOR_FILE, descriptorIn, descriptorLayer, localBlobs } from './artifact.js';
import { copyBlobFile, parseManifest } from './blobs.js';
import { archivedBlobs, Ctf } from './ctf.js';
import { type Layout, withLayout } from './layout.js';
import { placeOfComponent, type Repository, type Workspace } from './repository.js';

/** A component that is stored somewhere. */
export interface StoredComponent {
  descriptor: ComponentDescriptor;
  /** The descriptor as it is stored. */
  text: Buffer;
  /** Undefined for a descriptor file. */
  repository?: Repository;
  /** Copies out its local blobs, checked against their digests. A bare descriptor file has none. */
  pullBlobs(into: Layout): Promise<void>;
  /** Stores a changed descriptor in its place. */
  update(descriptor: ComponentDescriptor): Promise<void>;
}

/** Undefined if the repository provably lacks it. */
export async function findComponent(repository: Repository, id: ComponentId): Promise<StoredComponent | undefined> {
  const title = formatComponentAddress(repository.title, id);
  const { store, repository: name } = placeOfComponent(repository, id.name);
  const tag = tagOfVersion(id.version);
  const digest = await store.resolve(name, tag);
  if (!digest) return undefined;
  const manifest = parseManifest(digest, await store.read(name, digest, 'manifest'));
  const text = descriptorIn(await store.read(name, descriptorLayer(manifest, title).digest, 'blob'), title);
  const descriptor = parseDescriptor(title, text);
  const { component } = descriptor;
  if (component.name !== id.name || tagOfVersion(component.version) !== tag) {
    fail('wrong-component', `${title} holds ${describeComponent(component)} instead. Publish it again.`);
  }
  const pullBlobs = (into: Layout): Promise<void> => store.pull(name, digest, into);
  const update = (changed: ComponentDescriptor): Promise<void> =>
    withLayout(async (layout) => {
      await pullBlobs(layout);
      const updated = await addComponent(layout, changed, writeDescriptor(changed, text));
      if ((await store.resolve(name, tag)) !== digest) fail('conflict', `${title} changed meanwhile. Run this again.`);
      await store.push(layout, updated, name, tag);
    });
  return { descriptor, text, repository, pullBlobs, update };
}

export async function getComponent(repository: Repository, id: ComponentId): Promise<StoredComponent> {
  const found = await findComponent(repository, id);
  if (found) return found;
  const { store, repository: name } = placeOfComponent(repository, id.name);
  const versions = (await store.tags(name)).map(versionOfTag);
  const remedy = versions.length > 0 ? suggest(id.version, versions) : 'Check the name, or publish it there.';
  return fail('not-found', `${repository.title} has no ${describeComponent(id)}. ${remedy}`);
}

/** What an address names: a descriptor file, a component in a registry, or one or all of those in an archive. */
export async function openComponents(workspace: Workspace, address: string): Promise<StoredComponent[]> {
  const file = descriptorFileAt(address);
  if (file) return [openDescriptorFile(file)];
  const { repository: title, name, version } = parseComponentAddress(address);
  const repository = await workspace.open(title);
  if (name && version) return [await getComponent(repository, { name, version })];
  if (!(repository.store instanceof Ctf)) {
    fail('invalid-address', `Name the component and its version: ${title}//${name ?? 'NAME'}:VERSION`);
  }
  const ids = componentsIn(repository.store).filter((id) => id.name === (name ?? id.name));
  if (ids.length === 0) fail('not-found', `${title} has no ${name ?? 'component'}. Check the path and the name.`);
  return Promise.all(ids.map((id) => getComponent(repository, id)));
}

export function descriptorFileAt(address: string): string | undefined {
  if (/\.(?:ya?ml|json)$/i.test(address)) return address;
  return [join(address, DESCRIPTOR_FILE)].find(existsSync);
}

export function componentsIn(archive: Ctf): ComponentId[] {
  return archive.entries().flatMap(({ repository, tag }) => {
    const [folder, ...name] = repository.split('/');
    return folder === DESCRIPTORS_FOLDER && tag ? [{ name: name.join('/'), version: versionOfTag(tag) }] : [];
  });
}

/** Its local blobs may lie in `blobs/` beside it, as in OCM's component archives. */
function openDescriptorFile(file: string): StoredComponent {
  const found = existsSync(file) ? statSync(file) : undefined;
  if (!found?.isFile()) fail('not-found', `There is no file ${file}. Check the path.`);
  const text = found.size > MAX_FILE_BYTES ? refuseLargeFile(file) : readFileSync(file);
  const descriptor = parseDescriptor(file, text);
  const files = archivedBlobs(dirname(file));
  return {
    descriptor,
    text,
    async pullBlobs(into) {
      for (const digest of localBlobs(descriptor).keys()) {
        if (existsSync(files(digest))) await copyBlobFile(files, digest, into.files(digest));
      }
    },
    update: (changed) => Promise.resolve(writeAtomically(file, writeDescriptor(changed, text))),
  };
}

/** Each component once, after all that it refers to. A descriptor file has nowhere to look those up. */
export async function withReferences(components: readonly StoredComponent[]): Promise<StoredComponent[]> {
  const seen = new Set<string>();
  const ordered: StoredComponent[] = [];
  const visit = async (stored: StoredComponent): Promise<void> => {
    const { repository, descriptor } = stored;
    const address = formatComponentAddress(repository?.title ?? '', descriptor.component);
    if (seen.has(address)) return;
    seen.add(address);
    for (const { componentName: name, version } of descriptor.component.componentReferences) {
      if (repository) await visit(await getComponent(repository, { name, version }));
    }
    ordered.push(stored);
  };
  for (const stored of components) await visit(stored);
  return ordered;
}
