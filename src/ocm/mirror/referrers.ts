import { fail, messageOf } from '../../problem/problem.js';
import { tryTool } from '../../tool/run.js';
import { isManifest, parseManifest } from '../store/blobs.js';
import { referenceTo } from '../store/registry.js';
import type { Place } from '../store/store.js';

// What is attached to an image is found by the image's digest. Cosign 2 uses tags such as sha256-….sig. Cosign 3 and
// Notation use OCI referrers, which a registry lists through an API, or else in an index with the tag sha256-….

const IN_ARCHIVE = '.referrer-';
const WITHOUT_API = "To copy without the signatures that only a registry's referrers API lists, add --no-referrers.";

export interface Attachments {
  tags: string[];
  referrers: string[];
}

/** An archive has no way to list referrers, so there each gets a tag. */
export function archiveTagOf(subject: string, referrer: string): string {
  return `${stemOf(subject)}${IN_ARCHIVE}${referrer.slice(-32)}`;
}

/** `allTags` are the repository's. */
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
  if (asksApi && store.craneOptions) referrers.push(...(await listedByApi(referenceTo(repository, digest))));
  return {
    tags: tags.filter((tag) => !tag.includes(IN_ARCHIVE)),
    referrers: [...new Set(referrers)].filter((referrer) => referrer !== undefined),
  };
}

/** The images of each platform, which `cosign sign --recursive` signs one by one. */
export async function platformsOf({ store, repository }: Place, digest: string): Promise<string[]> {
  const { manifests } = parseManifest(digest, await store.read(repository, digest, 'manifest'));
  return (manifests ?? []).filter(isManifest).map((link) => link.digest);
}

export async function requireReferrersTool(): Promise<void> {
  await tryTool('cosign', ['version']).catch((error) => fail('missing-tool', `${messageOf(error)} ${WITHOUT_API}`));
}

// crane cannot call the referrers API.
async function listedByApi(image: string): Promise<string[]> {
  const { ok, stdout, stderr } = await tryTool('cosign', ['tree', '--experimental-oci11', '--', image]);
  // cosign leaves out a referrer that it cannot fetch, and still succeeds.
  const reason = /^Error.*/m.exec(stderr)?.[0] ?? (ok ? undefined : stderr);
  if (reason !== undefined) {
    fail('cosign-failed', `cosign cannot list the signatures of ${image} (${reason}). Try again. ${WITHOUT_API}`);
  }
  return stdout.toString().match(/(?<=OCI referrer: \S+@)sha256:[0-9a-f]{64}/g) ?? [];
}

function stemOf(digest: string): string {
  return digest.replace(':', '-');
}
