import { fail } from '../../problem/problem.js';
import {
  artifactOf,
  BLOB_DIGEST,
  type Component,
  describeComponent,
  imageOf,
  localBlobOf,
  type Resource,
} from '../descriptor.js';
import { parseImage } from '../image-reference.js';

// A signature covers each resource's `digest`, but not its `access`. So the two must be held together.

/** As `sha256:…`. Undefined where the descriptor leaves the content open. */
export function recordedDigest({ digest }: Resource): string | undefined {
  return digest && /^sha-?256$/i.test(digest.hashAlgorithm) ? `sha256:${digest.value}` : undefined;
}

export function requireDigest(component: Component, resource: Resource, actual: string | undefined): void {
  const recorded = recordedDigest(resource);
  if (recorded === undefined || actual === undefined || recorded === actual) return;
  const fault = `The resource ${resource.name} of ${describeComponent(component)} is ${actual}`;
  fail('digest-mismatch', `${fault}, but its descriptor says ${recorded}. Get the component from its publisher again.`);
}

/** Throws if a blob or an image could be exchanged without breaking the signature. */
export function requireBoundContent(component: Component): void {
  for (const resource of component.resources) {
    const blob = localBlobOf(resource.access);
    if ((blob ?? imageOf(resource)) && !/^sha256:[0-9a-f]{64}$/.test(recordedDigest(resource) ?? '')) {
      const fault = `The signature of ${describeComponent(component)} does not cover the content of ${resource.name}`;
      fail('untrusted', `${fault}, which has no SHA-256 digest. Ask its publisher to sign it with one.`);
    }
    if (resource.digest?.normalisationAlgorithm === BLOB_DIGEST) requireDigest(component, resource, blob);
    requireDigest(component, resource, parseImage(artifactOf(resource.access) ?? '')?.digest);
  }
}
