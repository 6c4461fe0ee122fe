import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { BlobDigest, blobDigest } from '../ocm/blob-digest.js';
import type { ComponentId } from '../ocm/descriptor.js';
import { formatComponentAddress } from '../ocm/location.js';
import { fail, type Position } from '../problem/problem.js';
import { sha256 } from '../record/digest.js';
import { oneOf } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { VENDOR_FOLDER } from '../source/scan.js';
import { readText, type Tree } from '../source/tree.js';
import { readYaml } from '../yaml/read.js';

// Each source has a lock file of its own, so that two runs, or two branches, do not compete for one file.

export const LOCK_FORMAT = 'kyma-gitops/vendor/v1';
export const PINS_FILE = `${VENDOR_FOLDER}/images.lock`;
export const RUN_VENDOR = `Run \`kyma-gitops vendor\`, and commit ${VENDOR_FOLDER}/.`;

const Lock = Type.Object({
  format: oneOf([LOCK_FORMAT]),
  /** For people to read. It holds no credentials. */
  source: Type.String(),
  /** Of a URL's content, or of a component's descriptor. */
  digest: BlobDigest,
});
export type Lock = Static<typeof Lock>;

const Pins = Type.Object({ format: oneOf([LOCK_FORMAT]), images: Type.Record(Type.String(), BlobDigest) });

export function isUrl(link: string): boolean {
  return /^https?:\/\//i.test(link);
}

/** The same with any user name and password. A query counts, since it may choose the content. */
export function urlLockPath(url: string): string {
  const address = url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1').replace(/#.*/, '');
  return lockPath('urls', address.replace(/\?.*/, '').split('/').slice(-2).join('-'), address);
}

export function componentLockPath(repository: string, id: ComponentId): string {
  const title = `${id.name.split('/').slice(-2).join('-')}-${id.version}`;
  return lockPath('components', title, formatComponentAddress(repository, id));
}

function lockPath(folder: string, title: string, identity: string): string {
  const name = title.toLowerCase().replace(/[^a-z0-9.]+/g, '-');
  return `${VENDOR_FOLDER}/${folder}/${name.slice(-80).replace(/^[-.]+/, '')}-${sha256(identity).slice(0, 16)}.lock`;
}

export function blobPath(digest: string): string {
  return `${VENDOR_FOLDER}/blobs/${digest.replace(':', '-')}`;
}

export function readLock(tree: Tree, path: string): Lock | undefined {
  return readAs(Lock, tree, path);
}

/** The digests that `ocm mirror --pin` found, by the image's reference in the output. */
export function readPins(tree: Tree): Map<string, string> {
  return new Map(Object.entries(readAs(Pins, tree, PINS_FILE)?.images ?? {}));
}

function readAs<T extends TSchema>(schema: T, tree: Tree, path: string): Static<T> | undefined {
  const source = readText(tree, path);
  const [document] = source ? readYaml(source) : [];
  return document && validate(schema, document);
}

/** Undefined if it is missing or damaged. */
export function intactBlob(tree: Tree, digest: string): Buffer | undefined {
  const content = tree.read(blobPath(digest));
  return content && blobDigest(content) === digest ? content : undefined;
}

export function readBlob(tree: Tree, digest: string, positionOf: () => Position): Buffer {
  const path = blobPath(digest);
  return (
    intactBlob(tree, digest) ??
    (tree.read(path)
      ? fail('digest-mismatch', `${path} no longer matches its digest. ${RUN_VENDOR}`, positionOf())
      : fail('not-vendored', `${path} is missing. ${RUN_VENDOR}`, positionOf()))
  );
}
