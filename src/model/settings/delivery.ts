import { type Static, Type } from '@sinclair/typebox';
import { closed, DnsLabel, DnsName, flag, LabelSelector, oneOf, optional } from '../../schema/schema.js';

const perClusterName = (description: string): ReturnType<typeof Type.String> =>
  Type.String({
    pattern: '^(?:[-.a-z0-9]|\\{cluster\\})+$',
    patternHint: 'a Kubernetes name, in which {cluster} stands for the cluster',
    description,
  });

const Agent = closed({
  image: Type.String({ pattern: '^[A-Za-z0-9][-\\w.:/@]*$', patternHint: 'an image reference' }),
  imagePullSecrets: optional(Type.Array(DnsName)),
  serviceMonitor: optional(flag('Add a ServiceMonitor. Needs the Prometheus operator.')),
  alerts: optional(flag('Add alert rules. Needs the Prometheus operator.')),
});

const overridable = {
  engine: optional(oneOf(['flux', 'argo'], 'What syncs the output. Default: flux.')),
  topology: optional(oneOf(['per-cluster', 'hub'], 'Where the engine runs. Default: per-cluster.')),
  hub: optional(Type.String({ ...DnsLabel, description: 'Tells several hubs apart. Default: hub.' })),
  flux: optional(
    closed({
      namespace: optional(DnsLabel),
      gitSecret: optional(DnsName),
      interval: optional(Type.String({ pattern: '^(?:\\d+(?:ms|s|m|h))+$', patternHint: 'a duration such as 1m' })),
      kubeconfigSecret: optional(perClusterName('On a hub. Default: {cluster}-kubeconfig.')),
    }),
  ),
  argo: optional(
    closed({
      namespace: optional(DnsLabel),
      project: optional(DnsName),
      destination: optional(perClusterName("On a hub, the cluster's name in Argo CD. Default: {cluster}.")),
    }),
  ),
  kyma: optional(
    closed({
      name: optional(Type.String({ ...DnsLabel, description: 'Of the Kyma CR in kyma-system. Default: default.' })),
      installCRD: optional(flag('With false, the Kyma CRD is left to whoever installed it.')),
    }),
  ),
};

export const Output = closed(
  {
    url: Type.String({
      pattern: '^(?!-)(?!https?://[^/]*@)(?![a-z+]+://[^/@]*:[^@]*@)(?:(?![?#])[!-~])+$',
      patternHint: 'a git URL without credentials, since every cluster can read it',
    }),
    branch: optional(
      Type.String({
        pattern: '^\\w[-\\w]*(?:[./]\\w[-\\w]*)*$',
        patternHint: 'a branch name',
        description: 'Default: rendered.',
      }),
    ),
    path: optional(
      Type.String({
        pattern: '^(?:\\.|\\w[-\\w.]*)(?:/\\w[-\\w.]*)*/?$',
        patternHint: 'a folder inside the repository, or a dot for its root',
      }),
    ),
  },
  'Where the engine reads the rendered tree.',
);

const Group = closed({ selector: LabelSelector, ...overridable, agent: optional(Type.Partial(Agent)) });
export type Group = Static<typeof Group>;

export const deliverySettings = {
  ...overridable,
  output: Output,
  agent: Agent,
  groups: optional(Type.Array(Group, { description: 'Other delivery settings for some clusters. Later ones win.' })),
};
