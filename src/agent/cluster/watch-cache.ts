import type { Collection, KubeClient, LiveObject } from '../../kube/client.js';
import type { ServedKind } from '../../kube/discovery.js';
import { hasStatus, ifNotFound } from '../../kube/error.js';
import { groupOf } from '../../record/object.js';
import type { ObjectAddress } from '../../record/record.js';
import { Mirror } from './mirror.js';
import type { Reader, View } from './reader.js';

/** Reading something starts a watch on it, so a reconcile runs again whenever anything that it read changes. */
export class WatchCache implements Reader {
  private readonly mirrors = new Map<string, Mirror<unknown>>();
  private readonly used = new Set<string>();

  constructor(
    private readonly client: KubeClient,
    private readonly onChange: () => void,
  ) {}

  get size(): number {
    return this.mirrors.size;
  }

  list<T>({ apiVersion, plural, namespace, name, labelSelector }: Collection, view: View<T>): Promise<T[]> {
    const key = [view.name, apiVersion, plural, namespace, name, labelSelector].join(' ');
    const mirror =
      (this.mirrors.get(key) as Mirror<T> | undefined) ??
      new Mirror(this.client, { apiVersion, plural, namespace, name, labelSelector }, view, this.onChange);
    this.mirrors.set(key, mirror as Mirror<unknown>);
    this.used.add(key);
    return mirror.items().catch((error) => {
      if (hasStatus(error, 404)) this.client.discovery.forget(groupOf(apiVersion));
      throw error;
    });
  }

  async one<T>(address: ObjectAddress, view: View<T>): Promise<T | undefined> {
    return (await this.list(address, view).catch(ifNotFound))?.[0];
  }

  findKind(group: string, kind: string): Promise<ServedKind | undefined> {
    return this.client.discovery.recall(group, kind);
  }

  /** Shows the agent its own write before the watch does. */
  wrote(address: ObjectAddress, object: LiveObject): void {
    for (const mirror of this.holding(address)) mirror.put(object);
  }

  deleted(address: ObjectAddress): void {
    for (const mirror of this.holding(address)) mirror.drop(address);
  }

  /** Stops the watches that nothing has read since the last sweep. */
  sweep(): void {
    for (const [key, mirror] of this.mirrors) {
      if (this.used.has(key)) continue;
      mirror.stop();
      this.mirrors.delete(key);
    }
    this.used.clear();
  }

  stop(): void {
    this.used.clear();
    this.sweep();
  }

  private holding(address: ObjectAddress): Mirror<unknown>[] {
    return [...this.mirrors.values()].filter(
      ({ collection: { apiVersion, plural, namespace = address.namespace, name = address.name } }) =>
        apiVersion === address.apiVersion &&
        plural === address.plural &&
        namespace === address.namespace &&
        name === address.name,
    );
  }
}
