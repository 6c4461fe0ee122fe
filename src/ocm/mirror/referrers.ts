import { runTool } from '../../tool/run.js';
import { parseManifest } from '../store/blobs.js';
import { referenceTo } from '../store/registry.js';
import type { Place } from '../store/store.js';

// What is attached to an image is found by the image's digest. Cosign 2 uses tags such as sha256-….sig. Cosign 3 and
// Notation use OCI referrers, which a registry lists through an API, or else in an index with the tag sha256-….

const IN_ARCHIVE = '.referrer-';

export interface Attachments {
  tags: string[];
  referrers: string[];
}

/** An archive has no way to list referrers, so there each gets a tag. */
export function archiveTagOf(subject: string, referrer: string): string {
  return `${stemOf(subject)}${IN_ARCHIVE}${referrer.slice(-32)}`;
}

/** `allTags` are the repository's. crane cannot call the referrers API, so `asksApi` needs cosign. */
export async function attachmentsOf(
  from: Place,
  digest: string,
  allTags: string[],
  asksApi: boolean,
): Promise<Attachments> {
  const { store, repository } = from;
  const stem = stemOf(digest);
  const tags = allTags.filter((tag) => tag.startsWith(`${stem}.`));
  const referrers = await Promise.all(
    tags.filter((tag) => tag.includes(IN_ARCHIVE)).map((tag) => store.resolve(repository, tag)),
  );
  const index = allTags.includes(stem) && (await store.resolve(repository, stem));
  if (index) {
    const { manifests } = parseManifest(index, await store.read(repository, index, 'manifest'));
    referrers.push(...(manifests ?? []).map((link) => link.digest));
  }
  if (asksApi && store.craneOptions) {
    const tree = await runTool('cosign', ['tree', '--experimental-oci11', '--', referenceTo(repository, digest)]);
    referrers.push(...(tree.toString().match(/(?<=OCI referrer: \S+@)sha256:[0-9a-f]{64}/g) ?? []));
  }
  return {
    tags: tags.filter((tag) => !tag.includes(IN_ARCHIVE)),
    referrers: [...new Set(referrers)].filter((referrer) => referrer !== undefined),
  };
}

function stemOf(digest: string): string {
  return digest.replace(':', '-');
}
