import { isRecord } from '../record/object.js';
import { decodeText } from '../yaml/decode.js';
import { readYaml } from '../yaml/read.js';
import { writeYaml } from '../yaml/write.js';
import { type ComponentDescriptor, providerOf, V3_API_VERSION } from './descriptor.js';

/** In the schema of the `previous` text, since a jsonNormalisation/v1 signature covers the schema too. */
export function writeDescriptor(descriptor: ComponentDescriptor, previous?: Buffer): Buffer {
  const source = previous && decodeText('descriptor', previous);
  const [{ value } = { value: undefined }] = source ? readYaml(source) : [];
  const stored = isRecord(value) && 'apiVersion' in value ? toV3(descriptor) : descriptor;
  return Buffer.from(source?.text.trimStart().startsWith('{') ? JSON.stringify(stored, null, 2) : writeYaml(stored));
}

function toV3({ meta, component, ...rest }: ComponentDescriptor): object {
  const { repositoryContexts, sources, resources, componentReferences, ...metadata } = component;
  return {
    ...rest,
    apiVersion: V3_API_VERSION,
    kind: 'ComponentVersion',
    metadata: { ...metadata, provider: providerOf(component) },
    repositoryContexts,
    spec: { sources, resources, references: componentReferences },
  };
}
