/** An image reference as written: nothing is filled in. */
export interface ImageReference {
  registry?: string;
  path: string;
  tag?: string;
  digest?: string;
}

const MAX_NAME_LENGTH = 255;
const DOCKER_HUB = 'docker.io';
const DOCKER_HUB_ALIASES = new Set([DOCKER_HUB, 'index.docker.io', 'registry-1.docker.io']);

const HOST_LABEL = '[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*';
const HOST = `(?:${HOST_LABEL}(?:\\.${HOST_LABEL})*|\\[[0-9a-fA-F:]+\\])(?::\\d{1,5})?`;
const PATH_SEGMENT = '[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*';

/** A registry's host, and perhaps a path in it. */
export const REGISTRY_PREFIX_PATTERN = `^${HOST}(?:/${PATH_SEGMENT})*/?$`;

const IS_HOST = new RegExp(`^${HOST}$`);
const PATH_TAG_DIGEST = new RegExp(
  `^(${PATH_SEGMENT}(?:/${PATH_SEGMENT})*)(?::(\\w[\\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?$`,
);

/** Docker's rule for telling a registry from the first folder of a Docker Hub name. */
export function startsWithRegistry(text: string): boolean {
  const [first = ''] = text.split('/', 1);
  return (/[.:]/.test(first) || first === 'localhost') && IS_HOST.test(first);
}

/** Undefined for text that no container runtime would accept. */
export function parseImage(text: string): ImageReference | undefined {
  if (text.length > 3 * MAX_NAME_LENGTH) return undefined;
  const slash = text.indexOf('/');
  const registry = slash > 0 && startsWithRegistry(text) ? text.slice(0, slash) : undefined;
  const [, path, tag, digest] = PATH_TAG_DIGEST.exec(registry ? text.slice(slash + 1) : text) ?? [];
  if (!path || path.length > MAX_NAME_LENGTH) return undefined;
  return { ...(registry && { registry }), path, ...(tag && { tag }), ...(digest && { digest }) };
}

export function formatImage({ registry, path, tag, digest }: ImageReference): string {
  return `${registry ? `${registry}/` : ''}${path}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}

/** Spells out what a runtime assumes: `nginx` is `docker.io/library/nginx`. */
export function qualify(image: ImageReference): ImageReference & { registry: string } {
  const registry = image.registry?.toLowerCase() ?? DOCKER_HUB;
  if (!DOCKER_HUB_ALIASES.has(registry)) return { ...image, registry };
  return { ...image, registry: DOCKER_HUB, path: image.path.includes('/') ? image.path : `library/${image.path}` };
}

/** The full name, without tag or digest. */
export function repositoryOf(image: ImageReference): string {
  const { registry, path } = qualify(image);
  return `${registry}/${path}`;
}

/** A prefix as `repositoryOf` would spell it. */
export function qualifyPrefix(prefix: string): string {
  const [first = '', ...rest] = prefix.replace(/\/$/, '').split('/');
  if (!startsWithRegistry(first)) return [DOCKER_HUB, first, ...rest].join('/');
  return [DOCKER_HUB_ALIASES.has(first.toLowerCase()) ? DOCKER_HUB : first.toLowerCase(), ...rest].join('/');
}

/** By whole segments: `a.io/kyma` does not cover `a.io/kyma-project`. */
export function isUnder(name: string, prefix: string): boolean {
  return name === prefix || name.startsWith(`${prefix}/`);
}

/** The same tag and digest in another repository. */
export function moveImage({ tag, digest }: ImageReference, repository: string): string {
  return formatImage({ path: repository, tag, digest });
}
