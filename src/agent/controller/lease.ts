import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { hasStatus } from '../../kube/error.js';
import { messageOf } from '../../problem/problem.js';
import { AGENT_NAME } from '../../record/control.js';
import { numberAt, textAt } from '../../record/fields.js';
import { AGENT_NAMESPACE } from '../../record/names.js';

const LEASE = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespace: AGENT_NAMESPACE,
  name: AGENT_NAME,
};

/** Leader election as client-go does it: by local clocks only, so skew between nodes does not matter. */
export class LeaderLease {
  private heldUntil = 0;
  private answeredAt = -Infinity;
  private seen?: { version: string; at: number };

  constructor(
    private readonly client: KubeClient,
    private readonly identity: string,
    private readonly seconds: number,
    private readonly log: Logger,
  ) {}

  /** Turns false a third of the lease's duration before another agent may take over. */
  get held(): boolean {
    return performance.now() < this.heldUntil;
  }

  get reachable(): boolean {
    return performance.now() - this.answeredAt < this.seconds * 1000;
  }

  /** Competes for the lease until the signal, and calls back each time that it is won or lost. */
  async compete(onChange: () => void, signal: AbortSignal): Promise<void> {
    for (let led = false; !signal.aborted;) {
      const resumed = await this.claim().catch((error) => {
        if (!hasStatus(error, 409) && !signal.aborted)
          this.log.warn({ error: messageOf(error) }, 'cannot reach the lease');
      });
      if (resumed || (led && !this.held)) {
        this.log.info({ identity: this.identity }, resumed ? 'leading' : 'lost the lease');
        onChange();
      }
      led = this.held;
      await sleep((this.seconds * 1000) / (led ? 5 : 15), undefined, { signal }).catch(() => {});
    }
  }

  /** Lets the next agent start at once. */
  async release(): Promise<void> {
    if (!this.held) return;
    this.heldUntil = 0;
    const lease = await this.client.get(LEASE);
    if (lease && holderOf(lease) === this.identity) {
      await this.client.replace(LEASE, { ...lease, spec: { ...(lease.spec as object), holderIdentity: '' } });
    }
  }

  /** Tells whether this claim starts a spell of leading. */
  private async claim(): Promise<boolean> {
    const started = performance.now();
    const lease = await this.client.get(LEASE);
    this.answeredAt = started;
    const ours = lease !== undefined && holderOf(lease) === this.identity;
    if (!ours) this.heldUntil = 0;
    if (lease && !ours && !this.isVacant(lease)) return false;
    const now = new Date().toISOString().replace('Z', '000Z');
    const spec = {
      holderIdentity: this.identity,
      leaseDurationSeconds: this.seconds,
      acquireTime: ours ? textAt(lease.spec, 'acquireTime') : now,
      renewTime: now,
      leaseTransitions: (numberAt(lease?.spec, 'leaseTransitions') ?? 0) + (lease && !ours ? 1 : 0),
    };
    const { apiVersion, kind, name } = LEASE;
    await (lease
      ? this.client.replace(LEASE, { ...lease, spec })
      : this.client.create(LEASE, { apiVersion, kind, metadata: { name }, spec }));
    const wasHeld = this.held;
    this.heldUntil = started + (this.seconds * 1000 * 2) / 3;
    return !wasHeld;
  }

  private isVacant(lease: LiveObject): boolean {
    const version = lease.metadata.resourceVersion;
    if (this.seen?.version !== version) this.seen = { version, at: performance.now() };
    const duration = (numberAt(lease.spec, 'leaseDurationSeconds') ?? this.seconds) * 1000;
    return !holderOf(lease) || performance.now() - this.seen.at > duration;
  }
}

function holderOf(lease: LiveObject): string | undefined {
  return textAt(lease.spec, 'holderIdentity');
}
