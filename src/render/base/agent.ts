import { Construct } from 'constructs';
import { AGENT_NAME, FREEZE_NAME, MEMORY_NAME } from '../../record/control.js';
import { AGENT_NAMESPACE } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';
import { addObjects } from '../constructs.js';
import { alertRules, metricsService, serviceMonitor } from './monitoring.js';
import { admissionPolicies } from './policies.js';
import { fixedRights } from './rights.js';
import { agentDeployment } from './workload.js';

export interface KymaAgentProps {
  image: string;
  imagePullSecrets?: string[];
  kymaName: string;
  /** These two need the Prometheus operator's CRDs. */
  serviceMonitor?: boolean;
  alerts?: boolean;
}

/** The agent with its rights, and the admission policies that guard modules' CRDs. */
export class KymaAgent extends Construct {
  constructor(scope: Construct, id: string, props: KymaAgentProps) {
    super(scope, id);
    const empty = (kind: string, name: string): KubeObject => ({
      apiVersion: 'v1',
      kind,
      metadata: { name, namespace: AGENT_NAMESPACE },
    });
    addObjects(this, [
      empty('ServiceAccount', AGENT_NAME),
      ...fixedRights(props.kymaName),
      // Without data, so that applying them again leaves what the agent wrote.
      empty('ConfigMap', MEMORY_NAME),
      empty('ConfigMap', FREEZE_NAME),
      ...admissionPolicies(),
      agentDeployment(props),
      metricsService(),
      ...(props.serviceMonitor ? [serviceMonitor()] : []),
      ...(props.alerts ? [alertRules()] : []),
    ]);
  }
}
