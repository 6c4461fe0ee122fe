import type { OcmSettings } from '../model/settings/ocm.js';
import { imageOf, type Resource } from '../ocm/descriptor.js';
import { isUnder, parseImage, qualifyPrefix, repositoryOf } from '../ocm/image-reference.js';
import { imageResource, withMirroredImage } from '../ocm/image-resource.js';
import { type Mirror, mirrorImage } from '../ocm/mirrors.js';
import { type Labels, valueAt } from '../record/object.js';
import { type LabelSelector, matchesSelector } from '../record/selector.js';
import type { ModuleContent } from './content.js';
import { rewriteImages } from './rewrite.js';

/** Kyma's operators give this Secret to the pods that they start. */
const PULL_SECRET_VARIABLE = 'SKR_IMG_PULL_SECRET';

/** What the settings do to the modules of one cluster. Clusters with equal localizations get equal content. */
export interface Localization {
  mirrors: Mirror[];
  pullSecrets: { prefix: string; name: string }[];
}

export function localizationFor({ mirrors = [] }: OcmSettings, labels: Labels): Localization {
  const applies = ({ selector }: { selector?: LabelSelector }): boolean =>
    !selector || matchesSelector(selector, labels);
  // Of two entries for one prefix, the one with a selector is the exception, and wins.
  const chosen = mirrors.filter(applies).sort((a, b) => Number(!a.selector) - Number(!b.selector));
  return {
    mirrors: chosen.map(({ from, to }) => ({ from, to })),
    pullSecrets: chosen.flatMap(({ to, pullSecret }) => (pullSecret ? [{ prefix: to, name: pullSecret }] : [])),
  };
}

export function localizeImage(image: string, { mirrors }: Localization): string {
  return mirrorImage(image, mirrors);
}

/** Takes an image before or after `localizeImage`. */
export function pullSecretsFor(image: string, localization: Localization): string[] {
  const reference = parseImage(localizeImage(image, localization));
  const covering = localization.pullSecrets.filter(
    ({ prefix }) => reference && isUnder(repositoryOf(reference), qualifyPrefix(prefix)),
  );
  return [...new Set(covering.map(({ name }) => name))];
}

/** The localized image for a resource list, which tells `ocm mirror` where to copy it from. */
export function localizedResource(image: string, localization: Localization): Resource {
  return withMirroredImage(imageResource(image), localizeImage(image, localization));
}

export function localize(content: ModuleContent, localization: Localization): ModuleContent {
  if (localization.mirrors.length + localization.pullSecrets.length === 0) return content;
  const declared = content.declared.map((resource) =>
    withMirroredImage(resource, localizeImage(imageOf(resource) ?? '', localization)),
  );
  const localized = rewriteImages(content, ({ image, replace, pod, launcher }) => {
    replace(localizeImage(image, localization));
    declared.push(localizedResource(image, localization));
    for (const name of pullSecretsFor(image, localization)) {
      if (pod) addOnce(pod, 'imagePullSecrets', { name });
      if (launcher) addOnce(launcher, 'env', { name: PULL_SECRET_VARIABLE, value: name });
    }
  });
  return { ...localized, declared };
}

function addOnce(holder: Record<string, unknown>, key: string, entry: { name: string; value?: string }): void {
  const list: unknown[] = Array.isArray(holder[key]) ? holder[key] : [];
  if (!list.some((other) => valueAt(other, 'name') === entry.name)) holder[key] = [...list, entry];
}
