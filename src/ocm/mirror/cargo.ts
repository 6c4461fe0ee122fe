import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import { fail } from '../../problem/problem.js';
import { oneOf, optional } from '../../schema/schema.js';
import { writeAtomically } from '../../tool/write-atomically.js';
import { artifactOf } from '../descriptor.js';
import { formatImage, type ImageReference, moveImage, parseImage, qualify, repositoryOf } from '../image-reference.js';
import { parseComponentAddress } from '../location.js';
import { recordedDigest } from '../signing/digests.js';
import { parseAs } from '../store/blobs.js';
import {
  componentsIn,
  descriptorFileAt,
  getComponent,
  openComponents,
  type StoredComponent,
} from '../store/component.js';
import { Ctf } from '../store/ctf.js';
import { registries } from '../store/registry.js';
import type { Workspace } from '../store/repository.js';
import type { Place } from '../store/store.js';

const LIST_FILE = 'images.json';
const LIST_FORMAT = 'kyma-gitops/mirror/v1';

const WantedImage = Type.Object({
  /** Where its publisher has it. */
  origin: Type.String(),
  /** What rendered output calls it, if a mirror serves it. */
  rendered: optional(Type.String()),
});
export type WantedImage = Static<typeof WantedImage>;
const ImageList = Type.Object({ format: oneOf([LIST_FORMAT]), images: Type.Array(WantedImage) });

/** What one run of `ocm mirror` copies. */
export interface Cargo {
  images: WantedImage[];
  components: StoredComponent[];
  /** An archive of an earlier run. Its images are taken from it, and not from their registries. */
  archive?: Ctf;
}

/** An archive of ours with all that it holds, or the components at an address. */
export async function cargoAt(workspace: Workspace, address: string): Promise<Cargo> {
  const { repository: title, name } = parseComponentAddress(address);
  const repository = descriptorFileAt(address) ? undefined : await workspace.open(title);
  const archive = repository?.store instanceof Ctf && readImageList(repository.store) ? repository.store : undefined;
  if (!repository || !archive || name)
    return { images: [], components: await openComponents(workspace, address), archive };
  const components = await Promise.all(componentsIn(archive).map((id) => getComponent(repository, id)));
  return { images: readImageList(archive) ?? [], components, archive };
}

/** The images and other artifacts that components name, apart from those that are wanted already. */
export function artifactsOf(components: readonly StoredComponent[], known: readonly WantedImage[]): WantedImage[] {
  const origins = new Set(known.map(({ origin }) => origin));
  const rendered = new Map(known.map(({ origin, rendered }) => [repositoryOf(requireImage(origin)), rendered]));
  return components
    .flatMap(({ descriptor }) => descriptor.component.resources)
    .flatMap((resource) => {
      const reference = artifactOf(resource.access);
      if (!reference || origins.has(reference)) return [];
      // The digest is what a signature covers, so a tag that has moved since must not be followed.
      const image = requireImage(reference);
      const digest = image.digest ?? recordedDigest(resource);
      const sibling = rendered.get(repositoryOf(image));
      const versioned = { ...image, digest };
      return [
        {
          origin: formatImage(versioned),
          rendered: sibling && moveImage(versioned, repositoryOf(requireImage(sibling))),
        },
      ];
    });
}

export function requireImage(reference: string): ImageReference {
  return parseImage(reference) ?? fail('invalid-image', `"${reference}" is not an image reference. Correct it.`);
}

export function sourceOf(image: ImageReference, archive: Ctf | undefined): Place {
  return archive
    ? { store: archive, repository: nameInArchive(image) }
    : { store: registries(), repository: repositoryOf(image) };
}

export function nameInArchive(image: ImageReference): string {
  const { registry, path } = qualify(image);
  return `${registry.replace(/[^a-z0-9.-]+/g, '_')}/${path}`;
}

function readImageList({ folder }: Ctf): WantedImage[] | undefined {
  const file = join(folder, LIST_FILE);
  return existsSync(file) ? parseAs(ImageList, LIST_FILE, readFileSync(file)).images : undefined;
}

export function addToImageList(archive: Ctf, images: readonly WantedImage[]): void {
  const lines = (list: readonly WantedImage[]): string[] =>
    [...new Set(list.map(({ origin, rendered }) => JSON.stringify({ origin, rendered })))].sort();
  const before = readImageList(archive) ?? [];
  const after = lines([...before, ...images]);
  if (after.length === lines(before).length) return;
  writeAtomically(join(archive.folder, LIST_FILE), `{"format":"${LIST_FORMAT}","images":[\n${after.join(',\n')}\n]}\n`);
  archive.changed = true;
}
