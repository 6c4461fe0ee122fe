import { imageOf, type Resource } from './descriptor.js';
import { formatImage, type ImageReference, parseImage, qualify, repositoryOf } from './image-reference.js';
import { originOf } from './image-resource.js';

/**
 * Where a descriptor says that an image of its manifest now is. A transfer keeps an image's path, tag and digest, and
 * puts another registry and prefix before them. `formerly` has the references that `ocm mirror` replaced.
 */
export function transferredImage(image: string, declared: readonly DeclaredImage[], used: ReadonlySet<string>): string {
  const wanted = parseImage(image);
  if (!wanted) return image;
  const sameVersion = declared.filter(({ now }) => isSameVersion(wanted, now));
  const name = repositoryOf(wanted);
  // An image that the manifest itself names at its declared place is no copy of another.
  const copies = sameVersion.filter(({ now }) => !used.has(repositoryOf(now)));
  const tiers = [
    sameVersion.filter(({ now }) => repositoryOf(now) === name),
    copies.filter(({ formerly }) => formerly && repositoryOf(formerly) === name),
    copies.filter(({ now, formerly }) => !formerly && repositoryOf(now).endsWith(`/${qualify(wanted).path}`)),
  ];
  // Of prod/agent and prod/extra/agent, the shorter has had only a prefix put before it.
  const [match] = tiers.find(({ length }) => length)?.toSorted((a, b) => a.now.path.length - b.now.path.length) ?? [];
  if (!match) return image;
  return formatImage({ ...match.now, tag: wanted.tag ?? match.now.tag, digest: wanted.digest ?? match.now.digest });
}

export interface DeclaredImage {
  now: ImageReference;
  formerly?: ImageReference;
}

export function declaredImages(resources: readonly Resource[]): DeclaredImage[] {
  return resources.flatMap((resource) => {
    const now = parseImage(imageOf(resource) ?? '');
    return now ? [{ now, formerly: parseImage(originOf(resource) ?? '') }] : [];
  });
}

function isSameVersion(wanted: ImageReference, other: ImageReference): boolean {
  if (wanted.digest && other.digest) return wanted.digest === other.digest;
  const tagOf = ({ tag, digest }: ImageReference): string | undefined => tag ?? (digest ? undefined : 'latest');
  return tagOf(wanted) === tagOf(other);
}
