import { stat } from 'node:fs/promises';
import { fail } from '../../problem/problem.js';
import { type ComponentDescriptor, describeComponent, localBlobOf } from '../descriptor.js';
import { packFiles, unpackFiles } from '../tar.js';
import type { Link, Manifest } from './blobs.js';
import { type Layout, MANIFEST_MEDIA_TYPE } from './layout.js';

// A component as an OCI artifact: its descriptor is the first layer, and its local blobs are the others.

export const DESCRIPTOR_FILE = 'component-descriptor.yaml';
const DESCRIPTOR_MEDIA_TYPE = 'application/vnd.ocm.software.component-descriptor.v2+yaml+tar';
const CONFIG_MEDIA_TYPE = 'application/vnd.ocm.software.component.config.v1+json';

export function descriptorLayer({ layers }: Manifest, title: string): Link {
  const layer = layers?.find(({ mediaType }) => mediaType.includes('component-descriptor'));
  return layer ?? fail('invalid-descriptor', `${title} is not an OCM component. Check its name.`);
}

export function descriptorIn(layer: Buffer, title: string): Buffer {
  const text = unpackFiles(layer, title, DESCRIPTOR_FILE).get(DESCRIPTOR_FILE);
  return text ?? fail('invalid-descriptor', `${title} has no ${DESCRIPTOR_FILE}. Publish it again.`);
}

/** The media type of each local blob, by digest. */
export function localBlobs({ component }: ComponentDescriptor): Map<string, string> {
  return new Map(
    [...component.resources, ...component.sources].flatMap(({ access }) => {
      const digest = localBlobOf(access);
      return digest ? [[digest, access.mediaType || 'application/octet-stream']] : [];
    }),
  );
}

/** Adds the artifact to a layout that holds the local blobs already, and gives its digest. */
export async function addComponent(layout: Layout, descriptor: ComponentDescriptor, text: Buffer): Promise<string> {
  const title = describeComponent(descriptor.component);
  const json = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
  const first = await layout.add(packFiles(new Map([[DESCRIPTOR_FILE, text]])), DESCRIPTOR_MEDIA_TYPE);
  const layers = [first];
  for (const [digest, mediaType] of localBlobs(descriptor)) {
    const { size } = await stat(layout.files(digest)).catch(() =>
      fail('missing-blob', `${title} lacks its blob ${digest}. Get the whole component from its publisher.`),
    );
    layers.push({ mediaType, digest, size });
  }
  const manifest = {
    schemaVersion: 2,
    mediaType: MANIFEST_MEDIA_TYPE,
    config: await layout.add(json({ componentDescriptorLayer: first }), CONFIG_MEDIA_TYPE),
    layers,
    annotations: { 'software.ocm.componentversion': title },
  };
  return (await layout.add(json(manifest), MANIFEST_MEDIA_TYPE)).digest;
}
