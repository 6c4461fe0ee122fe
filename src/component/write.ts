import type { ComponentDescriptor } from '../ocm/descriptor.js';
import type { Layout } from '../ocm/store/layout.js';
import { type Outcome, publishComponent } from '../ocm/store/publish.js';
import { withWorkspace } from '../ocm/store/repository.js';
import { writeDescriptor } from '../ocm/write-descriptor.js';

export interface BuiltComponent {
  descriptor: ComponentDescriptor;
  /** The content of its local blobs. */
  blobs: Buffer[];
}

/** Adds a component to an archive or a registry. */
export function writeComponent({ descriptor, blobs }: BuiltComponent, to: string, overwrite = false): Promise<Outcome> {
  const pullBlobs = async (into: Layout): Promise<void> => {
    for (const blob of blobs) await into.add(blob, 'application/octet-stream');
  };
  return withWorkspace(async (workspace) => {
    const target = await workspace.open(to, { create: true });
    return publishComponent({ descriptor, text: writeDescriptor(descriptor), pullBlobs }, target, overwrite);
  });
}
