import type { ObjectAddress } from './record.js';

export const MEMORY_FORMAT = 1;

/** The module CR that the agent created or adopted. Stored as JSON under the module's name in `MEMORY_NAME`. */
export interface RememberedCR extends ObjectAddress {
  format: typeof MEMORY_FORMAT;
  uid: string;
  /** The module was being removed, or was released. If it comes back and the CR is gone, the CR is created again. */
  lapsed?: true;
}
