import type { ModuleRecord, ObjectAddress } from '../../record/record.js';
import type { Finding } from './finding.js';

/** What a reconcile found out about one module. */
export interface Outcome extends Finding {
  /** The record of the revision that the engine has applied, where that is the one git asks for. */
  observed?: ModuleRecord;
  moduleCR?: ObjectAddress;
  blockers?: number;
}
