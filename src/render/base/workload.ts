import { AGENT_NAME, AGENT_PORT } from '../../record/control.js';
import { AGENT_NAMESPACE } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';

export const AGENT_LABELS = { 'app.kubernetes.io/name': AGENT_NAME };
export const AGENT_METADATA = { name: AGENT_NAME, namespace: AGENT_NAMESPACE, labels: AGENT_LABELS };
export const PORT_NAME = 'http';

interface WorkloadProps {
  image: string;
  imagePullSecrets?: string[];
  kymaName: string;
}

export function agentDeployment({ image, imagePullSecrets = [], kymaName }: WorkloadProps): KubeObject {
  const probe = (path: string): object => ({
    httpGet: { path, port: PORT_NAME },
    periodSeconds: 10,
    timeoutSeconds: 5,
  });
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: AGENT_METADATA,
    spec: {
      replicas: 1,
      selector: { matchLabels: AGENT_LABELS },
      template: {
        // The agent must keep working while the Istio module is broken or being removed.
        metadata: { labels: { ...AGENT_LABELS, 'sidecar.istio.io/inject': 'false' } },
        spec: {
          serviceAccountName: AGENT_NAME,
          ...(imagePullSecrets.length > 0 && { imagePullSecrets: imagePullSecrets.map((name) => ({ name })) }),
          nodeSelector: { 'kubernetes.io/os': 'linux' },
          // No `runAsUser`: the image names one, and OpenShift assigns its own.
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
          containers: [
            {
              name: 'agent',
              image,
              args: [`--kyma-name=${kymaName}`, `--listen=:${AGENT_PORT}`],
              env: [{ name: 'POD_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } }],
              ports: [{ name: PORT_NAME, containerPort: AGENT_PORT, protocol: 'TCP' }],
              livenessProbe: probe('/healthz'),
              readinessProbe: probe('/readyz'),
              resources: { requests: { cpu: '10m', memory: '96Mi' }, limits: { memory: '256Mi' } },
              securityContext: {
                allowPrivilegeEscalation: false,
                readOnlyRootFilesystem: true,
                capabilities: { drop: ['ALL'] },
              },
            },
          ],
        },
      },
    },
  };
}
