import { artifactOf, type Resource } from '../descriptor.js';
import { moveImage, repositoryOf } from '../image-reference.js';
import { withMirroredImage } from '../image-resource.js';
import { requireDigest } from '../signing/digests.js';
import type { StoredComponent } from '../store/component.js';
import { isEmbeddedArtifact, openEmbeddedArtifact } from '../store/embedded.js';
import { withLayout } from '../store/layout.js';
import { type Outcome, publishComponent } from '../store/publish.js';
import type { Repository, Workspace } from '../store/repository.js';
import { requireImage } from './cargo.js';
import type { ImageCopier } from './copy-image.js';

export interface ComponentCopy {
  workspace: Workspace;
  copier: ImageCopier;
  /** Where each image repository went. */
  moves: ReadonlyMap<string, string>;
  overwrite: boolean;
}

/** In a registry, the descriptor then names the copies of its images. No signature covers those names. */
export async function copyComponent(
  stored: StoredComponent,
  target: Repository,
  copy: ComponentCopy,
): Promise<Outcome> {
  if (target.prefix === undefined) return publishComponent(stored, target, copy.overwrite);
  const { component } = stored.descriptor;
  const resources = (await withArtifactsUnpacked(stored, target, copy)).map((resource) => {
    const reference = artifactOf(resource.access);
    const image = reference === undefined ? undefined : requireImage(reference);
    const repository = image && copy.moves.get(repositoryOf(image));
    return repository ? withMirroredImage(resource, moveImage(image, repository)) : resource;
  });
  const descriptor = { ...stored.descriptor, component: { ...component, resources } };
  return publishComponent({ ...stored, descriptor }, target, copy.overwrite);
}

/** Images that travelled inside the component become images of their own, which a cluster can pull. */
async function withArtifactsUnpacked(
  stored: StoredComponent,
  target: Repository,
  { workspace, copier }: ComponentCopy,
): Promise<Resource[]> {
  const { component } = stored.descriptor;
  if (!component.resources.some(isEmbeddedArtifact)) return component.resources;
  return withLayout(async (blobs) => {
    await stored.pullBlobs(blobs);
    const resources = [...component.resources];
    for (const [index, resource] of resources.entries()) {
      if (!isEmbeddedArtifact(resource)) continue;
      const { store, digest } = await openEmbeddedArtifact(workspace, blobs, resource);
      requireDigest(component, resource, digest);
      const { referenceName } = resource.access;
      const hint = typeof referenceName === 'string' ? referenceName : `${component.name}/${resource.name}`;
      const image = { ...requireImage(`${target.prefix}/${hint}`), digest };
      const to = { store: target.store, repository: repositoryOf(image) };
      await copier.copy(image, { store, repository: resource.name }, to);
      const imageReference = moveImage(image, to.repository);
      resources[index] = { ...resource, access: { type: 'ociArtifact', imageReference } };
    }
    return resources;
  });
}
