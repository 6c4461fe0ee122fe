import { sha256 } from '../record/digest.js';

// Component descriptors in OCM's v2 form. Fields that we do not know are kept, since a signature may cover them.

export interface Label {
  name: string;
  value?: unknown;
  version?: string;
  /** Whether signatures cover it. */
  signing?: boolean;
}

export interface Digest {
  hashAlgorithm: string;
  normalisationAlgorithm: string;
  value: string;
}

export interface Access {
  type: string;
  imageReference?: string;
  localReference?: string;
  mediaType?: string;
  [field: string]: unknown;
}

export interface Element {
  name: string;
  version: string;
  extraIdentity?: Record<string, string>;
  labels?: Label[];
}

export interface Source extends Element {
  type: string;
  access: Access;
}

export interface Resource extends Source {
  relation: 'local' | 'external';
  digest?: Digest;
}

export interface ComponentReference extends Element {
  componentName: string;
  digest?: Digest;
}

export interface RepositoryContext {
  type: string;
  baseUrl?: string;
  subPath?: string;
  componentNameMapping?: string;
}

export interface Signature {
  name: string;
  digest: Digest;
  signature: { algorithm: string; mediaType: string; value: string; issuer?: string };
}

export interface ComponentId {
  name: string;
  version: string;
}

export interface Component extends ComponentId {
  /** A name, or a name with labels as JSON. */
  provider: string;
  creationTime?: string;
  labels?: Label[];
  repositoryContexts: RepositoryContext[];
  sources: Source[];
  componentReferences: ComponentReference[];
  resources: Resource[];
}

export interface ComponentDescriptor {
  meta: { schemaVersion: 'v2' };
  component: Component;
  signatures?: Signature[];
}

export const V3_API_VERSION = 'ocm.software/v3alpha1';
export const RAW_MANIFEST = 'raw-manifest';
export const DEFAULT_CR = 'default-cr';
export const LOCALIZATION = 'localization';
export const BLOB_NAMES = [RAW_MANIFEST, DEFAULT_CR, LOCALIZATION];
export const MODULE_PREFIX = 'kyma-project.io/module/';
export const KCP_PREFIX = 'kyma-project.io/kcp/';
export const BLOB_DIGEST = 'genericBlobDigest/v1';
export const IMAGE_DIGEST = 'ociArtifactDigest/v1';

export function describeComponent({ name, version }: ComponentId): string {
  return `${name}:${version}`;
}

/** A resource that only describes something, and has no content to digest. */
export function hasNoContent({ access }: Resource): boolean {
  return /^none$/i.test(access.type);
}

export function providerOf({ provider }: Component): { name: string; labels?: Label[] } {
  try {
    const { name, labels } = JSON.parse(provider) as Record<string, unknown>;
    if (typeof name === 'string') return { name, ...(Array.isArray(labels) && { labels: labels.filter(Boolean) }) };
  } catch {
    // A plain name.
  }
  return { name: provider };
}

export function newDescriptor(component: ComponentId & Partial<Component>): ComponentDescriptor {
  const empty = { repositoryContexts: [], sources: [], componentReferences: [], resources: [] };
  return { meta: { schemaVersion: 'v2' }, component: { provider: 'kyma-project.io', ...empty, ...component } };
}

export function sha256Digest(normalisationAlgorithm: string, value: string): Digest {
  return { hashAlgorithm: 'SHA-256', normalisationAlgorithm, value: value.replace('sha256:', '') };
}

export function blobResource(
  { mediaType, ...resource }: Pick<Resource, 'name' | 'version' | 'type'> & { mediaType: string },
  content: string | Uint8Array,
): Resource {
  const hash = sha256(content);
  const access = { type: 'localBlob', localReference: `sha256:${hash}`, mediaType };
  return { ...resource, relation: 'local', access, digest: sha256Digest(BLOB_DIGEST, hash) };
}

/** The reference of a resource that is a container image in a registry. OCM has had several names for both types. */
export function imageOf({ type, access }: Resource): string | undefined {
  return /^oci(?:Image|Artifact)$/i.test(type) ? artifactOf(access) : undefined;
}

/** The reference of anything that is stored as an OCI artifact, such as an image or a chart. */
export function artifactOf({ type, imageReference }: Access): string | undefined {
  // OCM writes a scheme before a plain-HTTP registry, which no container runtime accepts.
  return /^oci(?:Artifact|Registry|Image)(?:\/v1)?$/i.test(type) ? imageReference?.replace(/^\w+:\/\//, '') : undefined;
}

/** The `sha256:…` under which a blob is stored with its descriptor. */
export function localBlobOf({ type, localReference, digest }: Access): string | undefined {
  if (!/^local(?:Oci)?Blob(?:\/v1)?$/i.test(type)) return undefined;
  const [, hash] = /^sha256[:.]([0-9a-f]{64})$/.exec(localReference ?? String(digest)) ?? [];
  return hash && `sha256:${hash}`;
}
