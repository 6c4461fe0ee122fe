import { listAt, textAt } from './fields.js';
import { type KubeObject, valueAt } from './object.js';

/** A module that another Kyma CR also manages. */
export interface Overlap {
  module: string;
  /** The other CR's name. */
  kyma: string;
}

/** The modules that a Kyma CR lists as managed, or that its status shows it has not let go of yet. */
export function claimedModules(kyma: KubeObject): string[] {
  const entries = [
    ...listAt(kyma, 'spec', 'modules').filter((entry) => valueAt(entry, 'managed') !== false),
    ...listAt(kyma, 'status', 'modules').filter((entry) => valueAt(entry, 'state') !== 'Unmanaged'),
  ];
  return [...new Set(entries.flatMap((entry) => textAt(entry, 'name') ?? []))].sort();
}

/** Which of our modules the other Kyma CRs in `kyma-system` claim. */
export function findOverlaps(modules: readonly string[], otherKymas: readonly KubeObject[]): Overlap[] {
  return otherKymas.flatMap((kyma) =>
    claimedModules(kyma)
      .filter((module) => modules.includes(module))
      .map((module) => ({ module, kyma: kyma.metadata.name })),
  );
}

export function describeOverlap({ module, kyma }: Overlap): string {
  return `The Kyma CR "${kyma}" also manages ${module}. Set managed: false for it there and wait for state Unmanaged, or unmanage it in git.`;
}
