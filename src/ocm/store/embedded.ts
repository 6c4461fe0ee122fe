import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { fail } from '../../problem/problem.js';
import { BlobDigest } from '../blob-digest.js';
import { localBlobOf, type Resource } from '../descriptor.js';
import { parseAs } from './blobs.js';
import { Ctf } from './ctf.js';
import type { Layout } from './layout.js';
import type { Workspace } from './repository.js';
import type { Store } from './store.js';
import { unpackTarFile } from './tar-file.js';

// `ocm transfer --copy-resources` puts an image into an archive as a local blob, which OCM calls an artifact set.

const SetIndex = Type.Object({ annotations: Type.Object({ 'software.ocm/main': BlobDigest }) });

export function isEmbeddedArtifact({ access }: Resource): boolean {
  return localBlobOf(access) !== undefined && /(?:manifest|index|list)\.v\d\+tar/.test(access.mediaType ?? '');
}

/** `blobs` holds the component's local blobs. */
export async function openEmbeddedArtifact(
  workspace: Workspace,
  blobs: Layout,
  { name, access }: Resource,
): Promise<{ store: Store; digest: string }> {
  const folder = await workspace.newFolder();
  await unpackTarFile(blobs.files(localBlobOf(access) ?? ''), folder);
  const index =
    ['index.json', 'artifact-descriptor.json'].map((file) => join(folder, file)).find(existsSync) ??
    fail('invalid-archive', `The resource ${name} is not an artifact set. Transfer the component again.`);
  const digest = parseAs(SetIndex, name, readFileSync(index)).annotations['software.ocm/main'];
  return { store: new Ctf(folder, name), digest };
}
