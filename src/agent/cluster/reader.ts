import type { Collection, KubeClient, LiveObject } from '../../kube/client.js';
import type { ServedKind } from '../../kube/discovery.js';
import type { ObjectAddress } from '../../record/record.js';

/** The little that the agent keeps of an object. */
export interface View<T> {
  name: string;
  metadataOnly?: boolean;
  project: (object: LiveObject) => T;
  /** The part whose change calls for a reconcile. By default, all of it. */
  significant?: (item: T) => unknown;
}

/** The same logic runs on watched copies to decide, and then on the API server to confirm a deletion. */
export interface Reader {
  /** Throws where the kind cannot be listed, on a 404 too. */
  list<T>(collection: Collection, view: View<T>): Promise<T[]>;
  one<T>(address: ObjectAddress, view: View<T>): Promise<T | undefined>;
  findKind(group: string, kind: string): Promise<ServedKind | undefined>;
}

export function freshReader(client: KubeClient): Reader {
  return {
    async list<T>(collection: Collection, { metadataOnly, project }: View<T>) {
      const projected: T[] = [];
      for await (const { items } of client.pages(collection, { metadataOnly })) projected.push(...items.map(project));
      return projected;
    },
    async one(address, { metadataOnly, project }) {
      const object = await client.get(address, { metadataOnly });
      return object && project(object);
    },
    findKind(group, kind) {
      client.discovery.forget(group);
      return client.discovery.find(group, kind);
    },
  };
}
