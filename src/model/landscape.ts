import { parseLocation } from '../ocm/location.js';
import { CLUSTER_KEY } from '../record/names.js';
import { requireUnique } from '../schema/validate.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { catalogModule } from './catalog.js';
import type { Cluster } from './cluster.js';
import type { Landscape } from './settings/ocm.js';
import type { Template } from './template.js';

export const KCP_PREFIX = 'kyma-project.io/kcp/';
/** To selectors, a label that only landscapes have. */
export const LANDSCAPE_KEY = 'kyma-gitops/landscape';
const KCP_NAMESPACE = 'kcp-system';

/**
 * A landscape is a cluster whose entries are all pinned. It has a catalog of its own, since a project may publish a
 * module and a KCP component under one name, and since the fleet's mandatory modules are not for a control plane.
 */
export function readLandscape({ name, labels, registry, components }: Landscape, origin: Origin): Cluster {
  parseLocation(registry, () => locate(origin, 'registry'));
  const names = components.map((component) => component.name);
  requireUnique(names, 'component', origin, 'components');
  const entries = components.map((entry, index) => ({ ...entry, origin: within(origin, 'components', index) }));
  const templates = entries.map(({ name: module, version, namespace = KCP_NAMESPACE, values, origin }): Template => ({
    ...{ module, version, origin, values, name: module, component: KCP_PREFIX + module },
    ...{ repository: registry, targetNamespace: namespace, associatedResources: [] },
    ...{ mandatory: false, beta: false, internal: false, requiresDowntime: false },
  }));
  return {
    name,
    labels: { ...labels, [CLUSTER_KEY]: name, [LANDSCAPE_KEY]: name },
    channel: 'regular',
    modules: entries.map(({ name, version, managed = true, origin }) => ({
      ...{ name, version, managed, origin },
      policy: 'CreateAndDelete',
    })),
    catalog: new Map(
      templates.map((template) => [template.module, catalogModule(template.module, [template], [], [])]),
    ),
    skipMaintenanceWindows: false,
    origin,
  };
}
