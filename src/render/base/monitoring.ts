import { AGENT_PORT } from '../../record/control.js';
import type { KubeObject } from '../../record/object.js';
import { AGENT_LABELS, AGENT_METADATA, PORT_NAME } from './workload.js';

const PROMETHEUS_API = 'monitoring.coreos.com/v1';

export function metricsService(): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: AGENT_METADATA,
    spec: {
      selector: AGENT_LABELS,
      ports: [{ name: PORT_NAME, port: AGENT_PORT, targetPort: PORT_NAME, protocol: 'TCP' }],
    },
  };
}

export function serviceMonitor(): KubeObject {
  return {
    apiVersion: PROMETHEUS_API,
    kind: 'ServiceMonitor',
    metadata: AGENT_METADATA,
    spec: { selector: { matchLabels: AGENT_LABELS }, endpoints: [{ port: PORT_NAME, path: '/metrics' }] },
  };
}

export function alertRules(): KubeObject {
  const alert = (name: string, expr: string, lasting: string, severity: string, summary: string): object => ({
    alert: name,
    expr,
    for: lasting,
    labels: { severity },
    annotations: { summary },
  });
  const moduleIn = (state: string): string => `lifecycle_mgr_module_state{state="${state}"} == 1`;
  const rules = [
    alert(
      'KymaAgentDown',
      'absent(kyma_gitops_leader == 1)',
      '10m',
      'warning',
      'No agent is keeping the Kyma status current.',
    ),
    alert(
      'KymaAgentFailing',
      'increase(kyma_gitops_reconciles_total{result="error"}[10m]) > 0',
      '30m',
      'warning',
      'The agent keeps failing. Read its log.',
    ),
    alert(
      'KymaError',
      'lifecycle_mgr_kyma_state{state="Error"} == 1',
      '10m',
      'critical',
      'The Kyma CR is in state Error. Its status says why.',
    ),
    alert(
      'KymaModuleError',
      moduleIn('Error'),
      '10m',
      'critical',
      'Module {{ $labels.module_name }} is in state Error.',
    ),
    alert(
      'KymaModuleStuck',
      moduleIn('Processing'),
      '1h',
      'warning',
      'Module {{ $labels.module_name }} has not become ready in an hour.',
    ),
    alert(
      'KymaRemovalBlocked',
      moduleIn('Deleting'),
      '24h',
      'info',
      'The removal of {{ $labels.module_name }} has waited for a day. Its status says for what.',
    ),
  ];
  return {
    apiVersion: PROMETHEUS_API,
    kind: 'PrometheusRule',
    metadata: AGENT_METADATA,
    spec: { groups: [{ name: 'kyma-gitops', rules }] },
  };
}
