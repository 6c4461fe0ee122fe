import type { KubeObject } from '../record/object.js';
import type { ModuleContent } from './content.js';
import { type ImageSite, imageSites } from './images.js';

/** Lets `change` alter copies of the objects that name images. The others are shared with the original. */
export function rewriteImages(content: ModuleContent, change: (site: ImageSite) => void): ModuleContent {
  const rewrite = (object: KubeObject): KubeObject => {
    if (imageSites(object).length === 0) return object;
    const copy = structuredClone(object);
    imageSites(copy).forEach(change);
    return copy;
  };
  return {
    ...content,
    documents: content.documents.map((document) => ({ ...document, object: rewrite(document.object) })),
    ...(content.defaultCR && { defaultCR: rewrite(content.defaultCR) }),
  };
}
