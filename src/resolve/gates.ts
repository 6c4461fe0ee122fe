import type { CatalogModule } from '../model/catalog.js';
import { type Cluster, hasKymaFlag } from '../model/cluster.js';
import type { Template } from '../model/template.js';
import { KYMA_GROUP } from '../record/names.js';
import { matchesSelector } from '../record/selector.js';
import { within } from '../yaml/origin.js';
import type { Reason } from './decision.js';

/** Why this cluster may not have this version, if it may not. */
export function closedGate(
  { name, release }: CatalogModule,
  template: Template,
  { labels }: Cluster,
): Reason | undefined {
  for (const gate of ['beta', 'internal'] as const) {
    if (!template[gate] || hasKymaFlag(labels, gate)) continue;
    const label = `${KYMA_GROUP}/${gate}`;
    return {
      text: `${name} ${template.version} is ${gate}. To get it, label the Kyma ${label}: "true".`,
      origin: within(template.origin, 'metadata', 'labels', label),
    };
  }
  if (!release?.kymaSelector) return undefined;
  // As in lifecycle-manager, a selector that asks for nothing admits nobody.
  const { matchLabels = {}, matchExpressions = [] } = release.kymaSelector;
  const asksForSomething = Object.keys(matchLabels).length + matchExpressions.length > 0;
  if (asksForSomething && matchesSelector(release.kymaSelector, labels)) return undefined;
  return {
    text: `The kymaSelector of ${name} does not match the cluster. Label the Kyma to match, or widen the selector.`,
    origin: within(release.origin, 'spec', 'kymaSelector'),
  };
}
