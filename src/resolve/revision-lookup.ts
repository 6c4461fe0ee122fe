import type { Template } from '../model/template.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { ObjectIdentity } from '../record/object.js';
import type { Revision } from '../render/revision.js';

/** The content behind decisions. Equal ids give the same object, so work can be shared by its identity. */
export interface RevisionLookup {
  of(module: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined;
  /** As `of`, but none where the previous output has lost it. */
  ifIntact(module: Pick<ModuleExpectation, 'name' | 'revision'>): Revision | undefined;
  /** Whether a template has an object of this kind and name, before any patch. */
  ships(template: Template, object: Pick<ObjectIdentity, 'kind' | 'name'>): boolean;
  /** The revision that the source asks for, also under a hold. */
  askedBy(cluster: string, module: string): Revision | undefined;
}
