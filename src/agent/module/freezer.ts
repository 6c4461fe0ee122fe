import type { KubeClient } from '../../kube/client.js';
import { FREEZE_NAME } from '../../record/control.js';
import { CONFIG_MAPS } from '../cluster/control-state.js';
import type { WatchCache } from '../cluster/watch-cache.js';
import { Waiting } from './finding.js';
import { writeNotes } from './notes.js';

/** Time for every API server to see a freeze, and for creates that it already admitted to finish. */
const SETTLING_TIME = 3000;

/** Has the admission policy refuse new instances of CRDs that are about to go. */
export class Freezer {
  private readonly settledAt = new Map<string, number>();
  private readonly wanted = new Set<string>();

  constructor(private readonly cluster: { client: KubeClient; cache: WatchCache }) {}

  /** Gives the time from which the freeze is in force. It lasts as long as each reconcile asks for it. */
  async freeze(module: string, crds: readonly string[], frozen: Record<string, string>): Promise<number> {
    const added = crds.filter((crd) => !this.settledAt.has(crd) || !Object.hasOwn(frozen, crd));
    if (added.length > 0)
      await writeNotes(this.cluster, FREEZE_NAME, Object.fromEntries(added.map((crd) => [crd, module])));
    for (const crd of added) this.settledAt.set(crd, Date.now() + SETTLING_TIME);
    for (const crd of crds) this.wanted.add(crd);
    return Math.max(...crds.map((crd) => this.settledAt.get(crd) ?? Infinity));
  }

  /** An admin may have cleared it. */
  async confirm(crds: readonly string[]): Promise<void> {
    const live = await this.cluster.client.get({ ...CONFIG_MAPS, name: FREEZE_NAME });
    if (!crds.every((crd) => Object.hasOwn(live?.data ?? {}, crd)))
      throw new Waiting('The freeze was lifted, and starts again.');
  }

  giveUp(crds: readonly string[]): void {
    for (const crd of crds) this.wanted.delete(crd);
  }

  /** Ends a reconcile. Also clears what an earlier agent left. */
  async thawUnwanted(frozen: Record<string, string>): Promise<void> {
    const unwanted = [...new Set([...Object.keys(frozen), ...this.settledAt.keys()])].filter(
      (crd) => !this.wanted.has(crd),
    );
    this.wanted.clear();
    for (const crd of unwanted) this.settledAt.delete(crd);
    if (unwanted.length > 0)
      await writeNotes(this.cluster, FREEZE_NAME, Object.fromEntries(unwanted.map((crd) => [crd, null])));
  }
}
