import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTempFolder } from '../../tool/temp-folder.js';
import { blobDigest } from '../blob-digest.js';
import { type BlobFiles, type Link, parseManifest, readBlobFile } from './blobs.js';

export const MANIFEST_MEDIA_TYPE = 'application/vnd.oci.image.manifest.v1+json';
const INDEX_MEDIA_TYPE = 'application/vnd.oci.image.index.v1+json';

/** A temporary OCI image layout: the form in which crane gives and takes an artifact. */
export class Layout {
  readonly files: BlobFiles = (digest) => join(this.folder, 'blobs', ...digest.split(':'));

  constructor(readonly folder: string) {}

  async add(content: Buffer, mediaType: string): Promise<Link> {
    const digest = blobDigest(content);
    await writeFile(this.files(digest), content);
    return { mediaType, digest, size: content.length };
  }

  async linkToManifest(digest: string): Promise<Link> {
    const content = await readBlobFile(this.files, digest);
    const { mediaType, manifests } = parseManifest(digest, content);
    return {
      mediaType: mediaType ?? (manifests ? INDEX_MEDIA_TYPE : MANIFEST_MEDIA_TYPE),
      digest,
      size: content.length,
    };
  }

  /** Makes this manifest the one that `crane push` sends. */
  async choose(digest: string): Promise<void> {
    const index = { schemaVersion: 2, manifests: [await this.linkToManifest(digest)] };
    await writeFile(join(this.folder, 'index.json'), JSON.stringify(index));
  }
}

export function withLayout<T>(use: (layout: Layout) => Promise<T>): Promise<T> {
  return withTempFolder(async (folder) => {
    await mkdir(join(folder, 'blobs', 'sha256'), { recursive: true });
    return use(new Layout(folder));
  });
}
