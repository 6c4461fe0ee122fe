import type { Logger } from 'pino';
import type { KubeClient } from '../../kube/client.js';
import type { Expectation, ModuleExpectation } from '../../record/expectation.js';
import type { State } from '../../record/status.js';
import type { ControlState } from '../cluster/control-state.js';
import type { Reader } from '../cluster/reader.js';
import type { WatchCache } from '../cluster/watch-cache.js';
import type { Finding } from './finding.js';
import type { Freezer } from './freezer.js';
import type { Installation } from './installation.js';

/** Saves requests between reconciles. It is dropped when the module's intent changes, and a restart loses nothing. */
export class Progress {
  /** Objects seen at the revision's content. */
  readonly applied = new Set<string>();
  /** Objects seen gone, or not ours. */
  readonly disposed = new Set<string>();
  /** Objects whose arrival or departure a watch waits for. */
  readonly awaited = new Set<string>();
  readonly unreadySince = new Map<string, number>();
  /** The module CR's version and the settings, after the last patch. */
  patched?: string;

  constructor(readonly key: string) {}
}

/** All that one reconcile of one module works with. */
export interface ModuleContext {
  expectation: Expectation;
  expected: ModuleExpectation;
  control: ControlState;
  installation: Installation;
  progress: Progress;
  /** Paused, or also managed by another Kyma CR: the agent only reports. */
  readOnly: boolean;
  client: KubeClient;
  cache: WatchCache;
  fresh: Reader;
  freezer: Freezer;
  log: Logger;
  /** Throws unless the Kyma CR, the intents and the records, read afresh, are what this reconcile decided on. */
  confirmOrders: () => Promise<void>;
  /** Asks for another reconcile at that time. */
  wakeAt: (time: number) => void;
  /** Turns a failed step into a finding and a later retry, so that the other steps still run. */
  attempt: <T extends Finding>(state: State, step: () => Promise<T>) => Promise<T | Finding>;
}
