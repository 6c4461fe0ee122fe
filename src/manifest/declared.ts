import { imageOf, type Resource } from '../ocm/descriptor.js';
import { formatImage, parseImage, repositoryOf } from '../ocm/image-reference.js';
import { withoutOrigin } from '../ocm/image-resource.js';
import { recordedDigest } from '../ocm/signing/digests.js';
import { declaredImages, transferredImage } from '../ocm/transferred.js';
import { fail } from '../problem/problem.js';
import type { ModuleContent } from './content.js';
import { findImages } from './images.js';
import { rewriteImages } from './rewrite.js';

/** Points the objects at the places where the descriptor's images are now. */
export function withDeclaredImages(content: ModuleContent, resources: readonly Resource[]): ModuleContent {
  const declared = resources.filter(imageOf);
  if (declared.length === 0) return content;
  for (const resource of declared.filter((resource) => !parseImage(imageOf(resource) ?? ''))) {
    fail('invalid-descriptor', `The resource ${resource.name} has no valid imageReference. Correct the descriptor.`);
  }
  const objects = content.documents.map(({ object }) => object);
  const used = new Set(
    findImages(objects, content.defaultCR)
      .flatMap((image) => parseImage(image) ?? [])
      .map(repositoryOf),
  );
  const images = declaredImages(declared);
  const moved = rewriteImages(content, ({ image, replace }) => replace(transferredImage(image, images, used)));
  return { ...moved, declared: declared.map(withoutOrigin) };
}

/** A tag can be moved, and a reference is not signed. Only the digest ties an image to the signature. */
export function withSignedDigests(content: ModuleContent): ModuleContent {
  const declared = content.declared.map((resource) => {
    const image = parseImage(imageOf(resource) ?? '');
    const imageReference = image && formatImage({ ...image, digest: recordedDigest(resource) });
    return { ...resource, access: { ...resource.access, imageReference } };
  });
  const signed = declaredImages(declared);
  const pinned = rewriteImages(content, ({ image, replace }) => {
    const wanted = parseImage(image);
    const candidates = signed.filter(({ now }) => wanted && repositoryOf(now) === repositoryOf(wanted));
    if (candidates.length === 0 || wanted?.digest) return;
    const result = transferredImage(image, candidates, new Set());
    if (parseImage(result)?.digest) return replace(result);
    fail(
      'untrusted',
      `The signed component declares another version than ${image}. If you patched it in, give its digest too.`,
    );
  });
  return { ...pinned, declared };
}
