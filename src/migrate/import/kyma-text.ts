import { Memo } from '../../memo/memo.js';
import type { Cluster } from '../../model/cluster.js';
import { formatImportedVersions, IMPORTED_VERSIONS } from '../../model/imported-versions.js';
import { CLUSTER_KEY, KYMA_API_VERSION } from '../../record/names.js';
import { slotIn, type Stencil, stencil } from '../../render/stencil.js';
import { readPlainScalar } from '../../yaml/scalars.js';
import { escapeUnprintable, writeYaml } from '../../yaml/write.js';

const QUOTED_SLOT = /"(\\u0080\d+\\u0080)"/g;
// Other YAML readers take more than kubectl does for a number or a date.
const PLAIN_WORD = /^(?:[A-Za-z][-\w.]*|[0-9a-f]{8}(?:-[0-9a-f]+){4})$/;

/** Writes the Kymas of a source tree. Those that differ only in name and label values share the work. */
export class KymaWriter {
  private readonly stencils = new Memo<string, Stencil>();

  write(cluster: Cluster, modules: unknown[], versions: ReadonlyMap<string, string>): string {
    const { name, channel, skipMaintenanceWindows } = cluster;
    const values: string[] = [];
    const labels = Object.entries(cluster.labels).filter(([key]) => key !== CLUSTER_KEY);
    const kyma = {
      apiVersion: KYMA_API_VERSION,
      kind: 'Kyma',
      metadata: {
        name: slotIn(values, name),
        ...(labels.length > 0 && {
          labels: Object.fromEntries(labels.map(([key, value]) => [key, slotIn(values, value)])),
        }),
        ...(versions.size > 0 && { annotations: { [IMPORTED_VERSIONS]: formatImportedVersions(versions) } }),
      },
      spec: { channel, modules, ...(skipMaintenanceWindows && { skipMaintenanceWindows }) },
    };
    const fill = this.stencils.get(JSON.stringify(kyma), () => stencil(writeYaml(kyma).replace(QUOTED_SLOT, '$1')));
    return fill(values.map(scalar));
  }
}

function scalar(text: string): string {
  return PLAIN_WORD.test(text) && readPlainScalar(text) === text ? text : escapeUnprintable(JSON.stringify(text));
}
