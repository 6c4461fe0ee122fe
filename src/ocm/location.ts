import { fail, type Position } from '../problem/problem.js';
import type { ComponentId, RepositoryContext } from './descriptor.js';
import { REGISTRY_PREFIX_PATTERN, startsWithRegistry } from './image-reference.js';

export const DESCRIPTORS_FOLDER = 'component-descriptors';
const BUILD_SEPARATOR = '.build-';

/** Where an OCM repository is. */
export type Location = { path: string } | { registry: string; plainHttp: boolean };

export function isTarName(path: string): boolean {
  return /\.(?:tar|tgz|tar\.gz)$/i.test(path);
}

export function parseLocation(text: string, positionOf?: () => Position): Location {
  const [, scheme, rest = ''] = /^(?:(https?|oci):\/\/)?(.*?)\/?$/s.exec(text) ?? [];
  const isFile = isTarName(rest) || /\.(?:ctf|ya?ml|json)$/i.test(rest);
  const hasCredentials = /^[^/]*:[^/]*@/.test(rest);
  if (!scheme && !hasCredentials && (isFile || !startsWithRegistry(rest))) return { path: text };
  if (startsWithRegistry(rest) && new RegExp(REGISTRY_PREFIX_PATTERN).test(rest)) {
    return { registry: rest, plainHttp: scheme === 'http' };
  }
  const message = /^[^/]*@/.test(rest)
    ? 'A registry address takes no credentials. Remove them, and run "crane auth login".'
    : `"${text}" is not a repository. Give a registry and a lower-case path, or ./ and the path of an archive.`;
  return fail('invalid-repository', message, positionOf?.());
}

/** The registry that a descriptor was last stored in. */
export function lastRepository(contexts: readonly RepositoryContext[]): string | undefined {
  const { baseUrl, subPath } = contexts.findLast((context) => context.baseUrl) ?? {};
  return baseUrl && [baseUrl.replace(/\/$/, ''), subPath].filter(Boolean).join('/');
}

/** An OCI tag cannot hold a plus sign. */
export function tagOfVersion(version: string): string {
  return version.replace('+', BUILD_SEPARATOR);
}

export function versionOfTag(tag: string): string {
  return tag.replace(/\.build-(?!.*\.build-)/, '+');
}

/** OCM's notation, `REPOSITORY//NAME:VERSION`. */
export function formatComponentAddress(repository: string, { name, version }: ComponentId): string {
  return `${repository}//${name}:${version}`;
}

/** Also reads the descriptor's own OCI reference. An archive needs no name if it holds one component. */
export function parseComponentAddress(text: string): { repository: string } & Partial<ComponentId> {
  const [, repository = text, separator, name, version] =
    /^(.*[^:/])(\/\/|\/component-descriptors\/)([^:/][^:]*)(?::([^:]+))?$/s.exec(text) ?? [];
  return { repository, name, version: version && (separator === '//' ? version : versionOfTag(version)) };
}
