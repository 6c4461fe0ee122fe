import { sha256 } from '../record/digest.js';
import { artifactOf, IMAGE_DIGEST, imageOf, type Resource, sha256Digest } from './descriptor.js';
import { parseImage } from './image-reference.js';

/** On an image that a mirror serves: the reference that `ocm mirror` copies it from. */
const ORIGIN_LABEL = 'kyma-gitops/origin';

const NUMBER = '(?:0|[1-9]\\d*)';
const PRERELEASE_PART = `(?:${NUMBER}|\\d*[A-Za-z-][0-9A-Za-z-]*)`;
const SEMANTIC_TAG = new RegExp(`^v?${NUMBER}(?:\\.${NUMBER}){2}(?:-${PRERELEASE_PART}(?:\\.${PRERELEASE_PART})*)?$`);

/** Named and versioned as modulectl does it, but always within OCM's schema. */
export function imageResource(imageReference: string): Resource {
  const { path, tag, digest } = parseImage(imageReference) ?? { path: 'image' };
  const hash = digest?.slice(digest.indexOf(':') + 1);
  const version = tag ? versionOfTag(tag) : hash ? '0.0.0' : '0.0.0-latest';
  return {
    name: elementName(`${path.slice(path.lastIndexOf('/') + 1)}${hash ? `-${hash.slice(0, 8)}` : ''}`),
    version: hash ? `${version}+${digest?.slice(0, 6)}.${hash.slice(0, 12)}` : version,
    type: 'ociArtifact',
    relation: 'external',
    access: { type: 'ociArtifact', imageReference },
    ...(digest?.startsWith('sha256:') && { digest: sha256Digest(IMAGE_DIGEST, digest) }),
  };
}

/** OCM's names have two characters or more, and no dots. */
export function elementName(text: string): string {
  const name = text.replaceAll('.', '-');
  return name.length < 2 ? `${name}_0` : name;
}

function versionOfTag(tag: string): string {
  if (SEMANTIC_TAG.test(tag)) return tag;
  const parts = tag
    .replace(/[^A-Za-z0-9.-]/g, '-')
    .replace(/^[-.]+|[-.]+$/g, '')
    .split('.')
    .filter(Boolean)
    // Semantic versions forbid a leading zero in a number, as in the tag 24.04.
    .map((part) => (/^0\d+$/.test(part) ? `n${part}` : part));
  return `0.0.0-${parts.join('.') || 'unknown'}`;
}

export function originOf({ labels }: Resource): string | undefined {
  const origin = labels?.find(({ name }) => name === ORIGIN_LABEL)?.value;
  return typeof origin === 'string' ? origin : undefined;
}

export function withoutOrigin(resource: Resource): Resource {
  const { labels = [], ...rest } = resource;
  const others = labels.filter(({ name }) => name !== ORIGIN_LABEL);
  return others.length > 0 ? { ...rest, labels: others } : rest;
}

/** The resource once its image has moved to a mirror. */
export function withMirroredImage(resource: Resource, imageReference: string): Resource {
  const current = artifactOf(resource.access);
  if (current === imageReference) return resource;
  const origin = { name: ORIGIN_LABEL, value: originOf(resource) ?? current };
  const labels = [...(withoutOrigin(resource).labels ?? []), origin];
  return { ...resource, access: { type: 'ociArtifact', imageReference }, labels };
}

/** One resource for each image, sorted. Those `declared` keep their names, unless they clash or are `reserved`. */
export function imageResources(
  images: readonly string[],
  declared: readonly Resource[],
  reserved: readonly string[],
): Resource[] {
  const byImage = new Map(images.map((image) => [image, imageResource(image)]));
  for (const resource of declared.toReversed()) {
    const imageReference = imageOf(resource);
    if (!imageReference) continue;
    const { name, version, extraIdentity, labels, digest } = resource;
    const details = { ...(extraIdentity && { extraIdentity }), ...(labels && { labels }), ...(digest && { digest }) };
    byImage.set(imageReference, { ...imageResource(imageReference), name, version, ...details });
  }
  const identityOf = ({ name, extraIdentity = {} }: Pick<Resource, 'name' | 'extraIdentity'>): string =>
    JSON.stringify([name, Object.entries(extraIdentity).sort()]);
  const uses = new Map<string, number>();
  for (const identity of [...reserved.map((name) => ({ name })), ...byImage.values()].map(identityOf)) {
    uses.set(identity, (uses.get(identity) ?? 0) + 1);
  }
  return [...byImage]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([image, resource]) =>
      uses.get(identityOf(resource)) === 1
        ? resource
        : { ...resource, name: `${resource.name}-${sha256(image).slice(0, 8)}` },
    );
}
