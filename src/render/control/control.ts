import { Construct } from 'constructs';
import {
  type AppliedIntent,
  CONTROL_LABEL,
  INTENT_FORMAT,
  intentName,
  MODULE_ANNOTATION,
  RECORD_KEY,
  recordName,
} from '../../record/control.js';
import { canonicalJson } from '../../record/digest.js';
import { AGENT_NAMESPACE } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';
import type { ModuleRecord } from '../../record/record.js';
import { addObjects } from '../constructs.js';
import { grantOf } from './grant.js';

/** What the agent needs of a revision: the rights, the inventory, and word that the engine has reached it. */
export class RevisionControl extends Construct {
  constructor(scope: Construct, id: string, record: ModuleRecord) {
    super(scope, id);
    const { module, revision } = record;
    addObjects(this, [
      ...grantOf(record),
      {
        ...configMap('record', recordName(module, revision), module, { [RECORD_KEY]: canonicalJson(record) }),
        immutable: true,
      },
      intentOf(module, { intent: 'install', revision }),
    ]);
  }
}

export interface MarkerProps {
  module: string;
  intent: 'remove' | 'release';
}

/** Takes a revision's place in the module's sync object. Its arrival shows that the engine has stopped applying. */
export class Marker extends Construct {
  constructor(scope: Construct, id: string, { module, intent }: MarkerProps) {
    super(scope, id);
    // An empty revision, unlike an absent one, replaces the old value under any way of applying.
    addObjects(this, [intentOf(module, { intent, revision: '' })]);
  }
}

function intentOf(module: string, applied: Omit<AppliedIntent, 'format'>): KubeObject {
  return configMap('intent', intentName(module), module, { format: INTENT_FORMAT, ...applied });
}

function configMap(control: string, name: string, module: string, data: object): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: {
      name,
      namespace: AGENT_NAMESPACE,
      labels: { [CONTROL_LABEL]: control },
      annotations: { [MODULE_ANNOTATION]: module },
    },
    data,
  };
}
