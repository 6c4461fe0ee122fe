import { imageOf, type Resource } from '../../ocm/descriptor.js';
import { type ImageReference, parseImage, repositoryOf } from '../../ocm/image-reference.js';
import { failed, passed, type Verdict } from './result.js';

// By convention these name one build: a version with three numbers, a date, or a commit.
const FIXED_TAG = /\d+\.\d+\.\d+|(?:^|\D)20\d\d-?[01]\d-?[0-3]\d|(?:^|[-_.g])(?=[a-f]*\d)[0-9a-f]{7,}(?:$|[-_.])/;
const ALWAYS_MOVING = /latest|snapshot/i;

export function referenceOf(image: string): ImageReference {
  return parseImage(image) ?? { path: image };
}

export function hasMovingTag(image: string): boolean {
  const { tag = 'latest', digest } = referenceOf(image);
  return !digest && (ALWAYS_MOVING.test(tag) || !FIXED_TAG.test(tag));
}

export function describeMovingTag(image: string): string {
  return `${image} has a tag that can move. Use a full version, a date or a commit as the tag, or add the digest.`;
}

export function checkTags(images: readonly string[]): Verdict {
  const moving = images.filter(hasMovingTag);
  return moving.length > 0 ? failed(...moving.map(describeMovingTag)) : passed();
}

export function checkDeclared(images: readonly string[], declared: readonly Resource[]): Verdict {
  const known = declared.flatMap((resource) => imageOf(resource) ?? []).map(referenceOf);
  const missing = images.filter((image) => !known.some((other) => declares(other, referenceOf(image))));
  const remedy = 'Run `kyma-gitops module template` again, or remove the image.';
  return missing.length > 0
    ? failed(...missing.map((image) => `${image} is not in the descriptor. ${remedy}`))
    : passed();
}

// A runtime pulls by digest where there is one, whatever the tag says.
function declares(declared: ImageReference, used: ImageReference): boolean {
  if (repositoryOf(declared) !== repositoryOf(used)) return false;
  return used.digest ? declared.digest === used.digest : declared.tag === used.tag;
}
