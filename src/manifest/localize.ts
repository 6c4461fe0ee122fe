import type { OcmSettings } from '../model/settings/ocm.js';
import { picks } from '../model/settings/settings.js';
import { imageOf, type Resource } from '../ocm/descriptor.js';
import { isUnder, parseImage, qualifyPrefix, repositoryOf } from '../ocm/image-reference.js';
import { imageResource, withMirroredImage } from '../ocm/image-resource.js';
import { type Mirror, mirrorImage } from '../ocm/mirrors.js';
import { fail, ProblemError } from '../problem/problem.js';
import { CLUSTER_KEY } from '../record/names.js';
import { type Labels, valueAt } from '../record/object.js';
import type { ModuleContent } from './content.js';
import { withSignedDigests } from './declared.js';
import { rewriteImages } from './rewrite.js';

/** Kyma's operators give this Secret to the pods that they start. */
const PULL_SECRET_VARIABLE = 'SKR_IMG_PULL_SECRET';

/** What the settings do to the modules of one cluster. Clusters with equal localizations get equal content. */
export interface Localization {
  mirrors: Mirror[];
  pullSecrets: { prefix: string; name: string }[];
  /** The indexes of the trust rules that hold. */
  trust: number[];
}

export function localizationFor(settings: OcmSettings, labels: Labels): Localization {
  const { mirrors = [], trust = [], landscapes = [] } = settings;
  // Of two entries for one prefix, the one with a selector is the exception, and wins.
  const chosen = mirrors
    .filter((rule) => picks(rule, labels))
    .sort((a, b) => Number(!a.selector) - Number(!b.selector));
  const landscape = landscapes.filter(({ name }) => name === labels[CLUSTER_KEY]);
  // A landscape's images lie anywhere on its registry's host.
  const own = landscape.map(({ registry, pullSecret }) => ({
    to: registry.replace(/^\w+:\/\/|\/.*/g, ''),
    pullSecret,
  }));
  return {
    mirrors: chosen.map(({ from, to }) => ({ from, to })),
    pullSecrets: [...chosen, ...own].flatMap(({ to, pullSecret }) =>
      pullSecret ? [{ prefix: to, name: pullSecret }] : [],
    ),
    trust: trust.flatMap((rule, index) => (picks(rule, labels) ? [index] : [])),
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

/** Throws a `ProblemError` if one of the cluster's trust rules refuses the module. */
export function localize(given: ModuleContent, localization: Localization): ModuleContent {
  const verdicts = localization.trust
    .map((rule) => given.distrust?.get(rule))
    .filter((verdict) => verdict !== undefined);
  if (verdicts.flat().length > 0) throw new ProblemError(...verdicts.flat());
  const content = verdicts.length > 0 ? withSignedDigests(given) : given;
  if (localization.mirrors.length + localization.pullSecrets.length + (content.pins?.size ?? 0) === 0) return content;

  const origins = new Map<string, string>();
  const move = (resource: Resource): Resource => {
    const image = imageOf(resource) ?? '';
    const target = localizeImage(image, localization);
    requireOneOrigin(origins, target, image);
    const digest = content.pins?.get(target);
    const pin = digest && !target.includes('@') ? `@${digest}` : '';
    const pinned = { ...resource, access: { ...resource.access, imageReference: image + pin } };
    return withMirroredImage(pinned, target + pin);
  };
  const declared = content.declared.map(move);
  const localized = rewriteImages(content, ({ image, replace, pod, launcher }) => {
    const resource = move(imageResource(image));
    replace(imageOf(resource) ?? image);
    if (imageOf(resource) !== image) declared.push(resource);
    for (const name of pullSecretsFor(image, localization)) {
      if (pod) addOnce(pod, 'imagePullSecrets', { name });
      if (launcher) addOnce(launcher, 'env', { name: PULL_SECRET_VARIABLE, value: name });
    }
  });
  return { ...localized, declared };
}

function requireOneOrigin(origins: Map<string, string>, target: string, image: string): void {
  const reference = parseImage(image);
  if (!reference || reference.digest || target === image) return;
  const origin = repositoryOf(reference);
  const other = origins.get(target) ?? origin;
  origins.set(target, origin);
  if (other === origin) return;
  fail('mirror-collision', `The mirrors send both ${other} and ${origin} to ${target}. Give each its own "to".`);
}

function addOnce(holder: Record<string, unknown>, key: string, entry: { name: string; value?: string }): void {
  const list: unknown[] = Array.isArray(holder[key]) ? holder[key] : [];
  if (!list.some((other) => valueAt(other, 'name') === entry.name)) holder[key] = [...list, entry];
}
