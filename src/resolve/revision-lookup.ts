import type { ModuleExpectation } from '../record/expectation.js';
import type { Revision } from '../render/revision.js';

/** The content behind decisions. Equal ids give the same object, so work can be shared by its identity. */
export interface RevisionLookup {
  of(module: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined;
  /** As `of`, but none where the previous output has lost it. */
  ifIntact(module: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined;
  /** The revision that the source asks for, also under a hold. */
  askedBy(cluster: string, module: string): Revision | undefined;
}
