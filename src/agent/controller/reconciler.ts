import type { Logger } from 'pino';
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { hasStatus, KubeError } from '../../kube/error.js';
import { messageOf } from '../../problem/problem.js';
import type { Expectation, ModuleExpectation } from '../../record/expectation.js';
import { EXPECT_ANNOTATION } from '../../record/names.js';
import { findOverlaps, type Overlap } from '../../record/overlap.js';
import { expectationOf, type State } from '../../record/status.js';
import { type ControlState, readControlState, readKymas } from '../cluster/control-state.js';
import { freshReader, type Reader } from '../cluster/reader.js';
import { WatchCache } from '../cluster/watch-cache.js';
import { type ModuleContext, Progress } from '../module/context.js';
import { type Finding, Waiting } from '../module/finding.js';
import { Freezer } from '../module/freezer.js';
import { reconcileInstall } from '../module/install.js';
import { installationOf } from '../module/installation.js';
import type { Outcome } from '../module/outcome.js';
import { reconcileRelease } from '../module/release.js';
import { reconcileRemoval } from '../module/remove.js';
import type { Metrics } from '../status/metrics.js';
import { type ModuleResult, type Observation, orphansIn } from '../status/observation.js';
import { StatusWriter } from '../status/writer.js';
import { confirmOrders } from './orders.js';
import type { Requeue } from './queue.js';

const STEPS = { install: reconcileInstall, remove: reconcileRemoval, release: reconcileRelease };

export interface ReconcilerParts {
  client: KubeClient;
  kymaName: string;
  heartbeatSeconds: number;
  metrics: Metrics;
  log: Logger;
  mayAct: () => boolean;
  onChange: () => void;
}

/** One reconcile of the whole cluster. */
interface Pass {
  kyma: LiveObject;
  expectation: Expectation;
  control: ControlState;
  overlaps: Overlap[];
}

/** Brings each module in line with the Kyma CR, one after another, and then reports. */
export class Reconciler {
  private readonly cache: WatchCache;
  private readonly fresh: Reader;
  private readonly freezer: Freezer;
  private readonly writer: StatusWriter;
  private progress = new Map<string, Progress>();
  private failed = false;
  private dueAt = Infinity;

  constructor(private readonly parts: ReconcilerParts) {
    const { client, onChange } = parts;
    this.cache = new WatchCache(client, onChange);
    this.fresh = freshReader(client);
    this.freezer = new Freezer({ client, cache: this.cache });
    this.writer = new StatusWriter({ ...parts, cache: this.cache });
  }

  async reconcile(): Promise<Requeue> {
    const { metrics, log, heartbeatSeconds, mayAct } = this.parts;
    [this.failed, this.dueAt] = [false, Date.now() + heartbeatSeconds * 1000];
    const started = performance.now();
    try {
      await this.reconcileCluster();
      this.cache.sweep();
    } catch (error) {
      this.failed = true;
      if (mayAct()) log.warn({ error: messageOf(error) }, 'the reconcile failed');
    }
    metrics.reconciled(this.failed, (performance.now() - started) / 1000, this.cache.size);
    log.debug({ failed: this.failed, watches: this.cache.size }, 'reconciled');
    return { failed: this.failed, after: this.dueAt - Date.now() };
  }

  stop(): void {
    this.cache.stop();
  }

  private async reconcileCluster(): Promise<void> {
    const { kymaName, metrics, log, mayAct } = this.parts;
    const [{ own, others }, control] = await Promise.all([
      readKymas(this.cache, kymaName),
      readControlState(this.cache),
    ]);
    // A CR of this name without the annotation is lifecycle-manager's.
    const kyma = own?.metadata.annotations?.[EXPECT_ANNOTATION] === undefined ? undefined : own;
    const expectation = kyma && expectationOf(kyma);
    let observation: Observation | undefined = kyma && { kyma, modules: [], overlaps: [] };
    if (kyma && expectation) {
      const managed = expectation.modules.filter(
        ({ name, intent }) =>
          intent === 'install' || (intent === 'remove' && control.records.some(({ module }) => module === name)),
      );
      const overlaps = findOverlaps(
        managed.map(({ name }) => name),
        others,
      );
      const modules = await this.reconcileModules({ kyma, expectation, control, overlaps });
      observation = { kyma, expectation, overlaps, modules: [...modules, ...orphansIn(control, expectation)] };
    }
    if (!mayAct()) return;
    await this.attempt(log, 'Error', () => this.freezer.thawUnwanted(control.frozen));
    if (observation) return this.wakeAt(await this.writer.report(observation));
    metrics.clear();
    log.debug({ kyma: kymaName }, 'waiting for a rendered Kyma CR');
  }

  private async reconcileModules(pass: Pass): Promise<ModuleResult[]> {
    const results: ModuleResult[] = [];
    for (const expected of pass.expectation.modules) {
      const log = this.parts.log.child({ module: expected.name });
      const outcome: Outcome | undefined = await this.attempt(
        log,
        expected.intent === 'remove' ? 'Deleting' : 'Error',
        () => STEPS[expected.intent](this.contextFor(pass, expected, log)),
      );
      if (outcome) results.push({ ...outcome, name: expected.name, expected });
    }
    this.progress = new Map([...this.progress].filter(([module]) => results.some(({ name }) => name === module)));
    return results;
  }

  private contextFor(
    { kyma, expectation, control, overlaps }: Pass,
    expected: ModuleExpectation,
    log: Logger,
  ): ModuleContext {
    const { client, mayAct } = this.parts;
    const { name, intent, revision } = expected;
    const installation = installationOf(control, name);
    const key = [intent, revision, installation.intent?.written].join();
    const earlier = this.progress.get(name);
    const progress = earlier?.key === key ? earlier : new Progress(key);
    this.progress.set(name, progress);
    return {
      expectation,
      expected,
      control,
      installation,
      progress,
      readOnly:
        Boolean(expectation.paused ?? kyma.metadata.deletionTimestamp) ||
        overlaps.some(({ module }) => module === name),
      client,
      cache: this.cache,
      fresh: this.fresh,
      freezer: this.freezer,
      log,
      confirmOrders: () => confirmOrders(client, { kyma, control, expected }, mayAct),
      wakeAt: this.wakeAt,
      attempt: (state, step) => this.attempt(log, state, step),
    };
  }

  private readonly wakeAt = (time: number): void => {
    this.dueAt = Math.min(this.dueAt, time);
  };

  private async attempt<T>(log: Logger, state: State, step: () => Promise<T>): Promise<T | Finding> {
    try {
      return await step();
    } catch (error) {
      // No status could be written either, and an outage says nothing about a module.
      if ((error instanceof KubeError && error.status === undefined) || hasStatus(error, 401)) throw error;
      this.failed = true;
      const message = messageOf(error);
      log[error instanceof Waiting ? 'debug' : 'warn']({ error: message }, 'will try again');
      if (state === 'Deleting') return { state, message };
      if (error instanceof Waiting) return { state: error.state, message };
      // Kubernetes takes a moment to aggregate a new grant.
      if (hasStatus(error, 403))
        return { state: 'Processing', message: `Waiting for the revision's grant to take effect: ${message}` };
      return { state: hasStatus(error, 409, 429, 504) ? 'Processing' : state, message };
    }
  }
}
