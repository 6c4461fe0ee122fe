import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import { nullableList, optional } from '../../schema/schema.js';
import { withTempFolder } from '../../tool/temp-folder.js';
import { writeAtomically } from '../../tool/write-atomically.js';
import { BlobDigest } from '../blob-digest.js';
import { type BlobFiles, blobsUnder, copyBlobFile, parseAs, readBlobFile } from './blobs.js';
import type { Layout } from './layout.js';
import type { Store } from './store.js';

export const CTF_INDEX = 'artifact-index.json';

const Entry = Type.Object({
  repository: Type.String(),
  tag: optional(Type.String()),
  digest: BlobDigest,
  mediaType: optional(Type.String()),
});
type Entry = Static<typeof Entry>;
const Index = Type.Object({
  schemaVersion: Type.Literal(1),
  artifacts: optional(nullableList(Entry)),
});

/** How OCM's archives name their blobs. */
export function archivedBlobs(folder: string): BlobFiles {
  return (digest) => join(folder, 'blobs', digest.replace(':', '.'));
}

/** A folder in OCM's Common Transport Format. */
export class Ctf implements Store {
  changed = false;
  private readonly files: BlobFiles;
  private index?: { text: Buffer; entries: Entry[] };

  constructor(
    readonly folder: string,
    private readonly title: string,
  ) {
    this.files = archivedBlobs(folder);
  }

  /** Read anew each time, so that we write back what another run added meanwhile. */
  entries(): Entry[] {
    const file = join(this.folder, CTF_INDEX);
    if (!existsSync(file)) return [];
    const text = readFileSync(file);
    if (!this.index?.text.equals(text)) {
      this.index = { text, entries: parseAs(Index, `${this.title}/${CTF_INDEX}`, text).artifacts ?? [] };
    }
    return this.index.entries;
  }

  resolve(repository: string, version: string): Promise<string | undefined> {
    const matches = (entry: Entry): boolean =>
      entry.repository === repository && [entry.tag, entry.digest].includes(version);
    return Promise.resolve(this.entries().find(matches)?.digest);
  }

  occupant(repository: string, version: string): Promise<string | undefined> {
    return this.resolve(repository, version);
  }

  tags(repository: string): Promise<string[]> {
    return Promise.resolve(this.entries().flatMap((entry) => (entry.repository === repository && entry.tag) || []));
  }

  read(_repository: string, digest: string): Promise<Buffer> {
    return readBlobFile(this.files, digest);
  }

  async pull(_repository: string, digest: string, into: Layout): Promise<void> {
    for (const blob of await blobsUnder(this.files, digest)) await copyBlobFile(this.files, blob, into.files(blob));
  }

  async push(from: Layout, digest: string, repository: string, tag?: string): Promise<void> {
    if (!existsSync(join(this.folder, CTF_INDEX))) this.writeIndex([]);
    await mkdir(join(this.folder, 'blobs'), { recursive: true });
    await withTempFolder(async (staging) => {
      for (const blob of await blobsUnder(from.files, digest)) {
        await copyBlobFile(from.files, blob, join(staging, 'blob'));
        await rename(join(staging, 'blob'), this.files(blob));
      }
    }, this.folder);
    const { mediaType } = await from.linkToManifest(digest);
    const isReplaced = (entry: Entry): boolean =>
      entry.repository === repository && (tag ? entry.tag === tag : !entry.tag && entry.digest === digest);
    this.writeIndex([...this.entries().filter((entry) => !isReplaced(entry)), { repository, tag, digest, mediaType }]);
  }

  private writeIndex(entries: Entry[]): void {
    const keyOf = ({ repository, tag, digest }: Entry): string => `${repository} ${tag ?? digest}`;
    const artifacts = entries.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    this.index = { text: Buffer.from(JSON.stringify({ schemaVersion: 1, artifacts })), entries: artifacts };
    writeAtomically(join(this.folder, CTF_INDEX), this.index.text);
    this.changed = true;
  }
}
