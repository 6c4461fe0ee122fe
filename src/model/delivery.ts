import { posix } from 'node:path';
import { Memo } from '../memo/memo.js';
import type { Labels } from '../record/object.js';
import type { Group } from './settings/delivery.js';
import { picks, type Settings } from './settings/settings.js';

export interface OutputLocation {
  url: string;
  branch: string;
  path: string;
}

/** How output reaches one cluster, with every default filled in. */
export interface Delivery {
  engine: 'flux' | 'argo';
  topology: 'per-cluster' | 'hub';
  hub: string;
  output: OutputLocation;
  flux: { namespace: string; gitSecret?: string; interval: string; kubeconfigSecret: string };
  argo: { namespace: string; project: string; destination: string };
  kyma: { name: string; installCRD: boolean };
  agent: Settings['agent'];
}

export function outputLocation({ output }: Settings): OutputLocation {
  return {
    url: output.url,
    branch: output.branch ?? 'rendered',
    path: posix.join(output.path ?? '.').replace(/\/$/, ''),
  };
}

/** Clusters in the same groups get the same object, so that work can be shared by its identity. */
export function deliveryLookup(settings: Settings): (labels: Labels) => Delivery {
  const defaults: Delivery = {
    engine: 'flux',
    topology: 'per-cluster',
    hub: 'hub',
    output: outputLocation(settings),
    flux: { namespace: 'flux-system', interval: '1m', kubeconfigSecret: '{cluster}-kubeconfig' },
    argo: { namespace: 'argocd', project: 'default', destination: '{cluster}' },
    kyma: { name: 'default', installCRD: true },
    agent: settings.agent,
  };
  const groups = settings.groups ?? [];
  const known = new Memo<string, Delivery>();
  return (labels) => {
    const applies = groups.map((group) => picks(group, labels));
    return known.get(applies.join(), () =>
      [settings, ...groups.filter((_, index) => applies[index])].reduce(override, defaults),
    );
  };
}

function override(delivery: Delivery, layer: Omit<Group, 'selector'>): Delivery {
  return {
    engine: layer.engine ?? delivery.engine,
    topology: layer.topology ?? delivery.topology,
    hub: layer.hub ?? delivery.hub,
    output: delivery.output,
    flux: { ...delivery.flux, ...layer.flux },
    argo: { ...delivery.argo, ...layer.argo },
    kyma: { ...delivery.kyma, ...layer.kyma },
    agent: { ...delivery.agent, ...layer.agent },
  };
}
