export { writeSnapshot } from '../rollout/snapshot.js';
export { isFine, tally } from './health.js';
export { statusPage } from './page.js';
export { status } from './status.js';
export { TABLE_HEADER, tableRows } from './table.js';
export type { ClusterSnapshot, ModuleSnapshot } from '../rollout/snapshot.js';
export type { StatusOptions, StatusResult } from './status.js';
