import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { fail } from '../../problem/problem.js';
import { nullableList, optional } from '../../schema/schema.js';
import { validate } from '../../schema/validate.js';
import { MAX_FILE_BYTES, refuseLargeFile, startOf } from '../../source/tree.js';
import { decodeText } from '../../yaml/decode.js';
import { readYaml } from '../../yaml/read.js';
import { BlobDigest, blobDigest } from '../blob-digest.js';

const Link = Type.Object({
  mediaType: Type.String(),
  digest: BlobDigest,
  size: Type.Integer(),
});
const Links = optional(nullableList(Link));
const Manifest = Type.Object({
  mediaType: optional(Type.String()),
  config: optional(Link),
  layers: Links,
  manifests: Links,
});

/** What OCI calls a descriptor. That word is taken here. */
export type Link = Static<typeof Link>;
export type Manifest = Static<typeof Manifest>;

/** The file that holds a blob. */
export type BlobFiles = (digest: string) => string;

export function parseAs<T extends TSchema>(schema: T, title: string, content: Uint8Array): Static<T> {
  const [document] = readYaml(decodeText(title, content));
  return document ? validate(schema, document) : fail('invalid-archive', 'This is empty. Restore it.', startOf(title));
}

export function parseManifest(digest: string, content: Uint8Array): Manifest {
  return parseAs(Manifest, digest, content);
}

/** An index may also list plain blobs. */
export function isManifest({ mediaType }: Link): boolean {
  return /manifest|index/.test(mediaType);
}

export function requireSameDigest(expected: string, actual: string): void {
  if (actual === expected) return;
  fail('digest-mismatch', `The blob ${expected} is damaged or was changed: it is now ${actual}. Get it again.`);
}

function existingFile(files: BlobFiles, digest: string): string {
  return existsSync(files(digest))
    ? files(digest)
    : fail('missing-blob', `The blob ${digest} is missing. Get it again.`);
}

export async function readBlobFile(files: BlobFiles, digest: string): Promise<Buffer> {
  const file = existingFile(files, digest);
  const content = (await stat(file)).size > MAX_FILE_BYTES ? refuseLargeFile(digest) : await readFile(file);
  requireSameDigest(digest, blobDigest(content));
  return content;
}

/** Streams it, since a layer may be larger than our memory. */
export async function copyBlobFile(files: BlobFiles, digest: string, target: string): Promise<void> {
  const hash = createHash('sha256');
  const source = createReadStream(existingFile(files, digest), { highWaterMark: 2 ** 18 });
  await pipeline(
    source.on('data', (chunk) => hash.update(chunk)),
    createWriteStream(target),
  );
  requireSameDigest(digest, `sha256:${hash.digest('hex')}`);
}

/** The digests of a manifest and of all below it. */
export async function blobsUnder(files: BlobFiles, digest: string, found = new Set<string>()): Promise<Set<string>> {
  if (found.has(digest)) return found;
  found.add(digest);
  const { config, layers, manifests } = parseManifest(digest, await readBlobFile(files, digest));
  for (const link of [...(config ? [config] : []), ...(layers ?? [])]) found.add(link.digest);
  for (const child of manifests ?? []) {
    if (isManifest(child)) await blobsUnder(files, child.digest, found);
    else found.add(child.digest);
  }
  return found;
}
