import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf, type KindRef, type ObjectIdentity } from '../record/object.js';
import type { ObjectAddress } from '../record/record.js';
import { ifNotFound, KubeError } from './error.js';

const RELOAD_GAP = 500;

export interface ServedKind extends KindRef {
  apiVersion: string;
}

interface ApiGroup {
  versions: { groupVersion: string }[];
}

interface ApiResources {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** Which kinds a cluster serves, loaded one group at a time. A miss reloads that group, at most twice a second. */
export class Discovery {
  private readonly groups = new Map<string, { loadedAt: number; kinds: Promise<ServedKind[]> }>();

  constructor(private readonly read: (path: string) => Promise<unknown>) {}

  /** The kind at its preferred version, or at `apiVersion`. Throws where its group exists but cannot be read. */
  async find(group: string, kind: string, apiVersion?: string): Promise<ServedKind | undefined> {
    const matches = (served: ServedKind): boolean =>
      served.kind === kind && (apiVersion === undefined || served.apiVersion === apiVersion);
    const known = this.groups.get(group);
    const hit = (await known?.kinds.catch(() => []))?.find(matches);
    if (hit) return hit;
    let latest = this.groups.get(group);
    if (!latest || latest === known) {
      const wait = known ? Math.max(0, known.loadedAt + RELOAD_GAP - performance.now()) : 0;
      latest = { loadedAt: performance.now() + wait, kinds: sleep(wait).then(() => this.load(group)) };
      this.groups.set(group, latest);
    }
    return (await latest.kinds).find(matches);
  }

  /** Like `find`, but a miss in a group that is already loaded stands. */
  async recall(group: string, kind: string): Promise<ServedKind | undefined> {
    const known = await this.groups.get(group)?.kinds.catch(() => undefined);
    return known ? known.find((served) => served.kind === kind) : this.find(group, kind);
  }

  /** Throws status 404 where the kind is not served at that version. */
  async addressOf({ apiVersion, kind, namespace, name }: ObjectIdentity): Promise<ObjectAddress> {
    const served = await this.find(groupOf(apiVersion), kind, apiVersion);
    if (!served)
      throw new KubeError(`The cluster does not serve ${kind} at ${apiVersion}. Install its CRD first.`, 404);
    return {
      apiVersion,
      kind,
      plural: served.plural,
      ...(served.namespaced && { namespace: namespace ?? 'default' }),
      name,
    };
  }

  /** For when a version that was found is no longer served. */
  forget(group: string): void {
    this.groups.delete(group);
  }

  private async load(group: string): Promise<ServedKind[]> {
    const apiVersions = group === '' ? ['v1'] : await this.versionsOf(group);
    const kinds = await Promise.all(
      apiVersions.map(async (apiVersion) => {
        const path = `/${group === '' ? 'api' : 'apis'}/${apiVersion}`;
        const list = (await this.read(path).catch(ifNotFound)) as ApiResources | undefined;
        return (list?.resources ?? [])
          .filter(({ name }) => !name.includes('/'))
          .map(({ name, kind, namespaced }) => ({ group, apiVersion, kind, plural: name, namespaced }));
      }),
    );
    return kinds.flat();
  }

  /** The preferred one first. */
  private async versionsOf(group: string): Promise<string[]> {
    const found = (await this.read(`/apis/${encodeURIComponent(group)}`).catch(ifNotFound)) as ApiGroup | undefined;
    return found?.versions.map(({ groupVersion }) => groupVersion) ?? [];
  }
}
