import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { fail } from '../../problem/problem.js';
import {
  artifactOf,
  BLOB_DIGEST,
  type ComponentDescriptor,
  type ComponentReference,
  describeComponent,
  type Digest,
  hasNoContent,
  IMAGE_DIGEST,
  localBlobOf,
  type Resource,
  sha256Digest,
} from '../descriptor.js';
import { parseImage, repositoryOf } from '../image-reference.js';
import { getComponent, type StoredComponent } from '../store/component.js';
import { isEmbeddedArtifact, openEmbeddedArtifact } from '../store/embedded.js';
import { type Layout, withLayout } from '../store/layout.js';
import { registries } from '../store/registry.js';
import type { Workspace } from '../store/repository.js';
import { requireDigest } from './digests.js';
import { digestOfDescriptor, signedForm } from './signature.js';

const PARALLEL_LOOKUPS = 8;

export interface ContentCheck {
  workspace: Workspace;
  /** For referenced components that have no digest yet. */
  normalisation: string;
  /** Whether to ask a registry about this resource's image. */
  looksUp: (resource: Resource) => boolean;
}

export interface CheckedContent {
  /** With every digest that could be worked out. */
  descriptor: ComponentDescriptor;
  /** The resources and references whose content was not seen. */
  unseen: string[];
}

/** Compares a component's content with the digests that its descriptor has, and fills in the others. */
export async function checkContent(
  stored: StoredComponent,
  check: ContentCheck,
  parents: readonly string[] = [],
): Promise<CheckedContent> {
  const { component } = stored.descriptor;
  const title = describeComponent(component);
  if (parents.includes(title)) fail('invalid-descriptor', `${title} refers to itself. Remove that reference.`);
  const unseen: string[] = [];

  const checkResource = async (resource: Resource, blobs: Layout): Promise<Resource> => {
    if (hasNoContent(resource)) return resource;
    const actual = await contentDigest(resource, blobs, check);
    const blob = localBlobOf(resource.access);
    if (blob && !actual && stored.repository) fail('missing-blob', `${title} lacks its blob ${blob}. Get it again.`);
    if (!actual) unseen.push(resource.name);
    requireDigest(component, resource, actual && `sha256:${actual.value}`);
    return resource.digest || !actual ? resource : { ...resource, digest: actual };
  };

  const checkReference = async (reference: ComponentReference): Promise<ComponentReference> => {
    if (!stored.repository) {
      unseen.push(reference.name);
      return reference;
    }
    const id = { name: reference.componentName, version: reference.version };
    const child = await getComponent(stored.repository, id);
    const nested = await checkContent(child, check, [...parents, title]);
    unseen.push(...nested.unseen.map((name) => `${reference.name}/${name}`));
    const { digest = digestOfDescriptor(nested.descriptor, check.normalisation) } = reference;
    if (signedForm(nested.descriptor, digest)) return { ...reference, digest };
    const fault = `${describeComponent(id)} is not the component that ${title} refers to`;
    return fail('digest-mismatch', `${fault}. Get both from their publisher again.`);
  };

  const resources = await withLayout(async (blobs) => {
    await stored.pullBlobs(blobs);
    const limit = pLimit(PARALLEL_LOOKUPS);
    return Promise.all(component.resources.map((resource) => limit(checkResource, resource, blobs)));
  });
  const componentReferences: ComponentReference[] = [];
  for (const reference of component.componentReferences) componentReferences.push(await checkReference(reference));
  const descriptor = { ...stored.descriptor, component: { ...component, resources, componentReferences } };
  return { descriptor, unseen: unseen.sort() };
}

async function contentDigest(resource: Resource, blobs: Layout, check: ContentCheck): Promise<Digest | undefined> {
  const blob = localBlobOf(resource.access);
  if (blob) {
    if (!existsSync(blobs.files(blob))) return undefined;
    if (!isEmbeddedArtifact(resource)) return sha256Digest(BLOB_DIGEST, blob);
    const { store, digest } = await openEmbeddedArtifact(check.workspace, blobs, resource);
    await withLayout((layout) => store.pull(resource.name, digest, layout));
    return sha256Digest(IMAGE_DIGEST, digest);
  }
  const reference = artifactOf(resource.access) ?? '';
  const image = parseImage(reference);
  if (!image || !check.looksUp(resource)) return undefined;
  const digest = await registries().resolve(repositoryOf(image), image.digest ?? image.tag ?? 'latest');
  return sha256Digest(IMAGE_DIGEST, digest ?? fail('not-found', `There is no image ${reference}. Push it first.`));
}
