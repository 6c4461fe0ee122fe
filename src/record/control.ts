import type { Intent } from './expectation.js';
import { AGENT_NAMESPACE } from './names.js';
import { hashOf } from './record.js';

// The objects through which the engine and the agent talk.

/** The agent's Deployment, ServiceAccount, fixed roles, Service and Lease. */
export const AGENT_NAME = 'kyma-gitops-agent';
export const AGENT_USER = `system:serviceaccount:${AGENT_NAMESPACE}:${AGENT_NAME}`;
export const AGENT_PORT = 8080;

/** The ConfigMap of what the agent remembers about module CRs. */
export const MEMORY_NAME = 'agent-state';
/** The ConfigMap whose keys name the CRDs that take no new instances. */
export const FREEZE_NAME = 'freeze';

/** Its value says what a control object is: `intent`, `record` or `grant`. */
export const CONTROL_LABEL = 'kyma-gitops/control';
/** On a control object. An annotation, since a module's name can be too long for a label. */
export const MODULE_ANNOTATION = 'kyma-gitops/module';
/** On a grant's ClusterRole: where its Roles are, separated by commas. */
export const GRANT_NAMESPACES_ANNOTATION = 'kyma-gitops/namespaces';
/** Set to `true` on a module's CRD, it lets anyone with the right delete it. */
export const ALLOW_DELETE_ANNOTATION = 'kyma-gitops/allow-delete';

export const RECORD_KEY = 'record.json';
export const INTENT_FORMAT = '1';

/** The data of an intent ConfigMap: what the module's sync object last applied. */
export interface AppliedIntent {
  format: string;
  intent: Intent;
  revision?: string;
}

export function intentName(module: string): string {
  return `intent-${module}`;
}

export function recordName(module: string, revision: string): string {
  return `record-${module}-${hashOf(revision)}`;
}

export function grantName(module: string, revision: string): string {
  return `kyma-gitops-grant-${module}-${hashOf(revision)}`;
}
