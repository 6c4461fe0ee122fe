import { formatImage, parseImage } from '../ocm/image-reference.js';
import { groupOf, isRecord, type KubeObject } from '../record/object.js';

type Fields = Record<string, unknown>;

/** A place where an object names an image. */
export interface ImageSite {
  image: string;
  /** Changes the object. */
  replace: (image: string) => void;
  /** The pod spec that pulls the image. */
  pod?: Fields;
  /** The container that is told of the image in its environment, so as to start it elsewhere. */
  launcher?: Fields;
}

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'];
const BUILT_IN_GROUP = /^(?:[a-z]*|.*\.k8s\.io)$/;

/** Sorted, and each once. */
export function findImages(objects: readonly KubeObject[], defaultCR?: KubeObject): string[] {
  const sites = [...objects, ...(defaultCR ? [defaultCR] : [])].flatMap(imageSites);
  return [...new Set(sites.map(({ image }) => image))].sort();
}

/** Finding and rewriting both go through here, so that a resource list names exactly what was rewritten. */
export function imageSites(object: KubeObject): ImageSite[] {
  const { apiVersion, kind, metadata, status, ...body } = object;
  if (kind === 'CustomResourceDefinition' || kind === 'Secret') return [];
  const holdsSettings = kind === 'ConfigMap' || !BUILT_IN_GROUP.test(groupOf(apiVersion));
  return Object.keys(body).flatMap((key) => [...sitesUnder(object, key, key, holdsSettings)]);
}

function* sitesUnder(parent: Fields, key: string, name: string, holdsSettings: boolean): Generator<ImageSite> {
  const value = parent[key];
  if (typeof value === 'string') {
    if (holdsSettings) yield* plainImage(parent, key, name);
  } else if (Array.isArray(value)) {
    for (const index of Object.keys(value)) yield* sitesUnder(value as unknown as Fields, index, name, holdsSettings);
  } else if (isRecord(value) && key !== 'metadata') {
    if (holdsSettings && /image$/i.test(name) && isSplitImage(value)) {
      yield* splitImage(value);
      return;
    }
    const isPod = CONTAINER_LISTS.some((list) => records(value[list]).length > 0);
    if (isPod) yield* podSites(value);
    for (const child of Object.keys(value)) {
      if (isPod && (CONTAINER_LISTS.includes(child) || child === 'volumes')) continue;
      const label = child === 'value' && typeof value.name === 'string' ? value.name : child;
      yield* sitesUnder(value, child, label, holdsSettings);
    }
  }
}

function* podSites(pod: Fields): Generator<ImageSite> {
  for (const container of CONTAINER_LISTS.flatMap((list) => records(pod[list]))) {
    yield* pulledImage(container, 'image', pod);
    for (const variable of records(container.env)) {
      for (const site of plainImage(variable, 'value', String(variable.name))) yield { ...site, launcher: container };
    }
    for (const words of [container.command, container.args]) {
      if (!Array.isArray(words)) continue;
      for (const index of words.keys()) {
        const flag = String(words[index - 1]);
        yield* plainImage(words as unknown as Fields, String(index), /^-[^=]*$/.test(flag) ? flag : '');
      }
    }
  }
  for (const { image } of records(pod.volumes)) if (isRecord(image)) yield* pulledImage(image, 'reference', pod);
}

function* pulledImage(holder: Fields, key: string, pod: Fields): Generator<ImageSite> {
  const image = holder[key];
  // Istio replaces the image "auto" as the pod starts.
  if (typeof image !== 'string' || image === 'auto' || !parseImage(image)) return;
  yield { image, pod, replace: (replacement) => (holder[key] = replacement) };
}

function* plainImage(holder: Fields, key: string, name: string): Generator<ImageSite> {
  const text = holder[key];
  if (typeof text !== 'string') return;
  const [flag = ''] = /^--?[\w.-]+=/.exec(text) ?? [];
  const image = text.slice(flag.length);
  if (!isPlainlyImage(image, flag.slice(0, -1) || name)) return;
  yield { image, replace: (replacement) => (holder[key] = flag + replacement) };
}

/** Addresses such as `redis:6379` are valid references too, so the less a value shows, the more its name must say. */
function isPlainlyImage(text: string, name: string): boolean {
  const { registry, path, tag, digest } = parseImage(text) ?? {};
  if (path === undefined) return false;
  if (digest !== undefined || (registry && tag)) return true;
  const isNamedImage = /(?:image|img)s?$/i.test(name);
  if (tag === undefined) return isNamedImage && registry !== undefined;
  const isVersion = /^v?\d+\.\d/.test(tag);
  return isNamedImage || (isVersion && (path.includes('/') || /image/i.test(name)));
}

interface SplitImage extends Fields {
  registry?: string;
  repository: string;
  tag: string;
}

// Helm's convention: `image: {repository, tag}`, at times with `registry`.
function isSplitImage(value: Fields): value is SplitImage {
  return [value.registry ?? '', value.repository, value.tag].every((part) => typeof part === 'string');
}

function* splitImage(parts: SplitImage): Generator<ImageSite> {
  const image = formatImage({ registry: parts.registry, path: parts.repository, tag: parts.tag });
  if (!parseImage(image)) return;
  const replace = (replacement: string): void => {
    const { registry, path, tag, digest } = parseImage(replacement) ?? { path: replacement };
    if (parts.registry) Object.assign(parts, { registry, repository: path });
    else parts.repository = formatImage({ registry, path });
    if (digest) parts.tag = `${tag ?? 'latest'}@${digest}`;
  };
  yield { image, replace };
}

function records(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
