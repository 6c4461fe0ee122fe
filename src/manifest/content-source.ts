import type { OcmSettings, TrustRule } from '../model/settings/ocm.js';
import {
  type ComponentDescriptor,
  type ComponentId,
  DEFAULT_CR,
  localBlobOf,
  LOCALIZATION,
  RAW_MANIFEST,
  type Resource,
} from '../ocm/descriptor.js';
import { isUnder } from '../ocm/image-reference.js';
import { lastRepository, parseLocation } from '../ocm/location.js';
import { readDescriptor } from '../ocm/read-descriptor.js';
import { fail } from '../problem/problem.js';
import { isRecord, type KubeObject } from '../record/object.js';
import { locate, type Origin, within } from '../yaml/origin.js';

// Where a module's content comes from. `vendor` and `render` both go by this, so that one fetches what the other reads.

export interface Link {
  target: string;
  origin: Origin;
}

/** What a ModuleTemplate, or a landscape's entry, says about its content. */
export interface ContentSource {
  origin: Origin;
  module: string;
  component: string;
  version: string;
  link?: Link;
  descriptor?: unknown;
  /** Where its component is, in place of the settings' `ocmRepository`. */
  repository?: string;
  /** Its images are localized with the rest. */
  defaultCR?: KubeObject;
  /** For a chart or a ConfigData: written out, or in a linked file. */
  values?: Record<string, unknown>;
  valuesLink?: Link;
  /** For objects that name no namespace. It is created too. */
  targetNamespace?: string;
}

export interface ComponentSource {
  id: ComponentId;
  inline?: ComponentDescriptor;
  /** Where its blobs are. */
  repository?: string;
  /** Set if the descriptor is taken from that repository. It is optional where only its signature is of use. */
  lookup?: { repository: string; isOptional: boolean };
}

/** Undefined for a module that is only a link. */
export function componentSourceOf(source: ContentSource, settings: OcmSettings): ComponentSource | undefined {
  const { origin, descriptor, link, component, version, repository = settings.ocmRepository } = source;
  const inline =
    isRecord(descriptor) && Object.keys(descriptor).length > 0
      ? readDescriptor({ value: descriptor, origin: within(origin, 'spec', 'descriptor') })
      : undefined;
  const id = inline?.component ?? { name: component, version };
  const isOptional = Boolean(link ?? inline);
  // A template is often written before its component is signed.
  const lacksSignature = !inline?.signatures?.length && settings.trust?.some((rule) => covers(rule, component));
  const address = repository ?? lastRepository(inline?.component.repositoryContexts ?? []);
  const lookup = repository !== undefined && (!isOptional || lacksSignature) ? { repository, isOptional } : undefined;
  if (address !== undefined && (lookup ?? !link)) parseLocation(address, () => locate(origin));
  if (inline ?? lookup) return { id, inline, repository: address, lookup };
  if (link) return undefined;
  const remedy = 'Add a rawManifest link under spec.resources, or set ocmRepository in the settings.';
  return fail('no-manifest', `This template names no manifest. ${remedy}`, locate(origin));
}

export function covers(
  { components, except = [] }: Pick<TrustRule, 'components' | 'except'>,
  component: string,
): boolean {
  const isAmong = (prefixes: string[]): boolean =>
    prefixes.some((prefix) => isUnder(component, prefix.replace(/\/\*?$/, '')));
  return (!components || isAmong(components)) && !isAmong(except);
}

export function resourceNamed({ component }: ComponentDescriptor, name: string): Resource | undefined {
  return component.resources.find((resource) => resource.name === name);
}

export function hasPackedManifest(descriptor: ComponentDescriptor): boolean {
  return /tar|gzip/.test(resourceNamed(descriptor, RAW_MANIFEST)?.access.mediaType ?? '');
}

/** The digests of the blobs that loading reads. */
export function neededBlobs(source: ContentSource, descriptor: ComponentDescriptor, settings: OcmSettings): string[] {
  // A linked manifest needs the component's only to compare the two, and a plain one is compared by its digest.
  const isCompared =
    hasPackedManifest(descriptor) &&
    descriptor.signatures &&
    settings.trust?.some((rule) => covers(rule, source.component));
  if (source.link && !isCompared) return [];
  return [RAW_MANIFEST, LOCALIZATION, ...(source.defaultCR || source.link ? [] : [DEFAULT_CR])].flatMap((name) => {
    const resource = resourceNamed(descriptor, name);
    return (resource && localBlobOf(resource.access)) ?? [];
  });
}
