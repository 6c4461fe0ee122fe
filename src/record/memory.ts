import type { ObjectAddress } from './record.js';

export const MEMORY_FORMAT = 1;

/** The module CR that the agent created or adopted. Stored as JSON under the module's name in `MEMORY_NAME`. */
export interface RememberedCR extends ObjectAddress {
  format: typeof MEMORY_FORMAT;
  uid: string;
  /** The agent deletes it for a removal. If the module comes back, so does the CR. */
  removing?: true;
}
