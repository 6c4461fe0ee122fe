import type { CatalogModule } from '../model/catalog.js';
import type { Source } from '../model/source.js';

/** The catalog's modules, and the components of each landscape. */
export function modulesIn({ catalog, clusters }: Source): CatalogModule[] {
  const catalogs = new Set([catalog, ...[...clusters.values()].map((cluster) => cluster.catalog ?? catalog)]);
  return [...catalogs].flatMap((one) => [...one.values()]);
}
