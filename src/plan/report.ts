import type { Problem } from '../problem/problem.js';
import type { HoldKind } from '../record/expectation.js';

export const PLAN_FORMAT = 1;

/** What a render would change. `plan -o json` prints it as it is. */
export interface Plan {
  format: typeof PLAN_FORMAT;
  now: string;
  /** There is no previous output, so everything is new. */
  isFirstRender: boolean;
  clusters: { total: number; changed: number; failed: number };
  /** Those that need the closest look come first. */
  groups: ChangeGroup[];
  clusterChanges: ClusterChange[];
  errors: Problem[];
  /** Without the holds and moves, which are in the groups. */
  warnings: Problem[];
}

/** `configure` keeps the version, and `keep` is a hold on a module that the source would not change. */
export type Action = 'uninstall' | 'downgrade' | 'unmanage' | 'upgrade' | 'configure' | 'install' | 'keep';

/** The clusters in which the source asks for the same step of one module. */
export interface ChangeGroup {
  module: string;
  action: Action;
  from?: string;
  to?: string;
  /** They take the step in this render. */
  clusters: string[];
  held: HeldClusters[];
  /** Their channel gives `to`, but a pin keeps them elsewhere. */
  pinned: string[];
  highlights: Highlight[];
  objects: ObjectChange[];
}

export interface HeldClusters {
  hold: HoldKind;
  message: string;
  /** When the hold ends by itself, if that is known. */
  until?: string;
  clusters: string[];
}

export interface Highlight {
  topic: 'data' | 'deletes' | 'moves' | 'rights' | 'crd' | 'image';
  text: string;
}

export interface ObjectChange {
  /** Such as `Deployment kyma-system/keda`. */
  object: string;
  change: 'add' | 'change' | 'remove';
  fields: FieldChange[];
  /** Set where mirrors, patches or settings make this hold for only some of the clusters. */
  only?: string[];
}

/** A field that is added has no `before`, and one that goes has no `after`. Secret values are hidden. */
export interface FieldChange {
  /** Such as `spec.containers[manager].image`. It is empty for the object as a whole. */
  path: string;
  before?: unknown;
  after?: unknown;
}

/** A change outside the modules. */
export interface ClusterChange {
  change: 'new' | 'renamed' | 'base' | 'delivery' | 'kyma' | 'paused' | 'resumed';
  clusters: string[];
  /** For `delivery` and `kyma`, those of the first cluster. */
  objects: ObjectChange[];
}
