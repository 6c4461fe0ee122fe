import { setTimeout as sleep } from 'node:timers/promises';
import { runAgent } from '../../agent/run.js';
import { KubeClient } from '../../kube/client.js';
import { hasStatus, KubeError } from '../../kube/error.js';
import type { KubeconfigChoice } from '../../kube/kubeconfig.js';
import { fail, messageOf } from '../../problem/problem.js';
import { AGENT_USER, MODULE_ANNOTATION } from '../../record/control.js';
import { KYMA_API_VERSION, KYMA_GROUP, KYMA_NAMESPACE } from '../../record/names.js';
import { describeObject, isCrd, type KubeObject } from '../../record/object.js';
import { type KymaReport, readKymaStatus } from '../../record/status.js';
import { FIELD_MANAGER, isAgentDeployment, requireThrowaway } from './throwaway.js';
import type { Step } from './trial-fleet.js';

/** The least time for the steps around a module's own start: a short --timeout is not meant for those. */
export const HOUSEKEEPING_SECONDS = 60;
const POLL_MILLISECONDS = 250;
const QUIET_MILLISECONDS = 5000;
const KYMA = {
  apiVersion: KYMA_API_VERSION,
  kind: 'Kyma',
  plural: 'kymas',
  namespace: KYMA_NAMESPACE,
  name: 'default',
};

export interface TrialOptions extends KubeconfigChoice {
  context: string;
  /** Told what the trial is waiting for, every few seconds. */
  onWait?: (message: string) => void;
}

/** Plays the engine for a throwaway cluster. The real agent runs in this process, with only its own rights. */
export class TrialCluster {
  private readonly stopping = new AbortController();
  private agent?: Promise<void>;
  private agentFault?: string;

  private constructor(
    readonly client: KubeClient,
    private readonly options: TrialOptions,
  ) {}

  static async open(options: TrialOptions): Promise<TrialCluster> {
    const client = new KubeClient({ kubeconfig: options.kubeconfig, context: options.context });
    await requireThrowaway(client);
    return new TrialCluster(client, options);
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.agent;
    this.client.close();
  }

  /** Applies what every cluster has. A failure here is the cluster's, not the module's. */
  async prepare({ base }: Step, seconds: number): Promise<void> {
    // A Kyma CRD that is there may be lifecycle-manager's, and serves as well.
    const hasCrd = await this.client.discovery.find(KYMA_GROUP, KYMA.kind, KYMA_API_VERSION);
    const wanted = base.filter((object) => !isAgentDeployment(object) && !(hasCrd && isCrd(object)));
    await this.apply(wanted, seconds);
    const { kubeconfig, context } = this.options;
    this.agent ??= runAgent({ kubeconfig, context, impersonate: AGENT_USER, signal: this.stopping.signal }).catch(
      (error) => void (this.agentFault = messageOf(error)),
    );
  }

  /** Applies a step, and waits until the agent reports that it is reached. */
  async reach({ expected, kyma, module }: Step, seconds: number): Promise<void> {
    // The record goes first, so that the agent can also remove a module that was applied in part.
    const isControl = ({ metadata }: KubeObject): boolean => metadata.annotations?.[MODULE_ANNOTATION] !== undefined;
    await this.apply([...kyma, ...module.filter(isControl), ...module.filter((one) => !isControl(one))], seconds);
    await this.until(Math.max(seconds, HOUSEKEEPING_SECONDS), async () =>
      (await this.status())?.current ? undefined : 'The agent has not reported yet.',
    );
    await this.until(seconds, async () => {
      const status = await this.status();
      if (!status?.current) return 'The Kyma CR was changed by someone else.';
      const report = status.modules.find(({ name }) => name === expected.name);
      const isReached = expected.revision
        ? report?.state === 'Ready' && report.revision === expected.revision
        : !report;
      return isReached ? undefined : `${expected.name} is ${report?.state}: ${report?.message}`;
    });
  }

  private async status(): Promise<KymaReport | undefined> {
    if (this.agentFault) fail('agent-failed', `The agent stopped: ${this.agentFault}`);
    const kyma = await this.client.get(KYMA);
    return kyma && readKymaStatus(kyma);
  }

  /** Gives up once the `obstacle` has lasted for that long. */
  async until(seconds: number, obstacle: () => Promise<string | undefined>): Promise<void> {
    const deadline = performance.now() + seconds * 1000;
    for (let toldAt = performance.now(); ; await sleep(POLL_MILLISECONDS)) {
      const now = await obstacle().catch((error) =>
        isPassing(error) ? messageOf(error) : Promise.reject(error as Error),
      );
      if (now === undefined) return;
      if (performance.now() > deadline) fail('timeout', `After ${seconds} seconds: ${now}`);
      if (performance.now() - toldAt < QUIET_MILLISECONDS) continue;
      toldAt = performance.now();
      this.options.onWait?.(now);
    }
  }

  // As an engine does, this tries again: a CRD, a namespace or a webhook may not be ready yet.
  private async apply(objects: readonly KubeObject[], seconds: number): Promise<void> {
    const pending = new Set(objects);
    await this.until(seconds, async () => {
      let obstacle: string | undefined;
      for (const object of pending) {
        try {
          await this.client.apply(object, { fieldManager: FIELD_MANAGER, force: true });
          pending.delete(object);
        } catch (error) {
          const refusal = `${describeObject({ kind: object.kind, ...object.metadata })} cannot be applied: ${messageOf(error)}`;
          if (!isPassing(error)) fail('refused', refusal);
          obstacle ??= refusal;
        }
      }
      return obstacle;
    });
  }
}

function isPassing(error: unknown): boolean {
  // The API server answers 500 both for a webhook that is still starting and for a field that the schema lacks.
  const isInvalid = hasStatus(error, 400, 401, 403, 413, 422) || /failed to create typed patch/.test(messageOf(error));
  return error instanceof KubeError && !isInvalid;
}
