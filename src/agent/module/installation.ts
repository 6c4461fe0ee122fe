import { grantName } from '../../record/control.js';
import { MEMORY_FORMAT, type RememberedCR } from '../../record/memory.js';
import { groupOf, identityKey, type ObjectIdentity } from '../../record/object.js';
import type { ModuleRecord } from '../../record/record.js';
import type { ControlState, Grant, StoredIntent, StoredRecord } from '../cluster/control-state.js';
import type { NamedKind } from '../cluster/instances.js';
import { Waiting } from './finding.js';

/** What a cluster holds of one module. */
export interface Installation {
  module: string;
  intent?: StoredIntent;
  /** Oldest first. */
  records: StoredRecord[];
  /** The records that the agent may act on. A release takes the grants away. */
  granted: StoredRecord[];
  grants: Grant[];
  /** The records of every other module. */
  foreign: ModuleRecord[];
  remembered?: RememberedCR;
}

export function installationOf(control: ControlState, module: string): Installation {
  const records = control.records.filter(({ record }) => record.module === module);
  const grants = control.grants.filter((grant) => grant.module === module);
  return {
    module,
    intent: control.intents.get(module),
    records,
    granted: records.filter(({ record }) => grantFor(grants, record)),
    grants,
    foreign: control.records.map(({ record }) => record).filter((record) => record.module !== module),
    remembered: recall(control, module),
  };
}

export function grantFor(grants: readonly Grant[], { module, revision }: ModuleRecord): Grant | undefined {
  return grants.find(({ name }) => name === grantName(module, revision));
}

export function keysOf(identities: readonly ObjectIdentity[]): Set<string> {
  return new Set(identities.map(identityKey));
}

export function isSame(a: ObjectIdentity, b: ObjectIdentity | undefined): boolean {
  return b !== undefined && identityKey(a) === identityKey(b);
}

export function isOfKind({ apiVersion, kind }: ObjectIdentity, kinds: readonly NamedKind[]): boolean {
  return kinds.some((named) => named.kind === kind && named.group === groupOf(apiVersion));
}

function recall({ memory }: ControlState, module: string): RememberedCR | undefined {
  if (!Object.hasOwn(memory, module)) return undefined;
  try {
    const remembered = JSON.parse(memory[module] ?? '') as RememberedCR;
    if (remembered.format === MEMORY_FORMAT) return remembered;
  } catch {
    // Reported below.
  }
  throw new Waiting(
    `The key ${module} of ConfigMap kyma-gitops/agent-state cannot be read. Upgrade the agent, or remove the key.`,
    'Error',
  );
}
