import type { KubeObject } from './object.js';
import type { LabelSelector } from './selector.js';

export const EXPECTATION_FORMAT = 1;

export type Intent = 'install' | 'remove' | 'release';
export type CustomResourcePolicy = 'CreateAndDelete' | 'Ignore';

/** Why a module is not where its spec would put it. */
export type HoldKind = 'downgrade' | 'gate' | 'source' | 'removal' | 'upgrade-check' | 'window' | 'wave';

/** Objects that do not block a module's removal. */
export interface BlockerExemption {
  kind?: string;
  selector: LabelSelector;
}

/** What the fleet's settings say about the module CR. */
export interface ModuleCRConfig {
  /** Created in place of the revision's default CR. */
  replacement?: KubeObject;
  /** A JSON merge patch that the agent keeps applied. */
  settings?: Record<string, unknown>;
}

export interface ModuleExpectation {
  name: string;
  intent: Intent;
  /** The last rendered version. A marker keeps it, for the downgrade guard. */
  version?: string;
  /**
   * `<version>-<hash>`: the revision that the engine applies. Set for `install`. With `remove` it means that the
   * operator is being upgraded while removal is blocked: the agent reports Deleting, and deletes nothing.
   */
  revision?: string;
  channel?: string;
  policy: CustomResourcePolicy;
  /** How the version was chosen. */
  chosenBy?: 'channel' | 'pin' | 'highest' | 'mandate';
  /** `window` and `wave` are routine waits. Every other hold puts the module in state Warning. */
  hold?: HoldKind;
  /** The reason for the hold. */
  message?: string;
  /** By CRD name, the API versions that earlier revisions had and this one lacks. One may still be stored. */
  dropsVersions?: Record<string, string[]>;
  /** By CRD name, the API versions that may be stored although this revision does not show it. */
  storedVersions?: Record<string, string[]>;
  /** The module's volume claims do not block its removal. */
  deleteVolumes?: true;
  exempt?: BlockerExemption[];
  moduleCR?: ModuleCRConfig;
  /** Why the removal was held. It stays so until the settings approve it. */
  needsApproval?: 'many' | 'no-list';
  /** Digests of the `removals` entries that served an earlier removal, and so approve no other. */
  spentApprovals?: string[];
}

/** What git expects of one cluster. The agent acts on it, and the next render starts from it. */
export interface Expectation {
  format: typeof EXPECTATION_FORMAT;
  /** The folder under `base/`. */
  base: string;
  /** `digestOf` the Kyma CR's spec as rendered. Another spec is an edit made in the cluster. */
  specDigest: string;
  /** `skip-reconciliation`: the agent creates, changes and deletes nothing. */
  paused?: true;
  /** Why the cluster keeps its last good output. */
  notice?: { state: 'Error' | 'Warning'; message: string };
  modules: ModuleExpectation[];
}
