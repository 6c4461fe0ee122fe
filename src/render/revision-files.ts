import { findImages } from '../manifest/images.js';
import { moduleDescriptor } from '../ocm/resource-list.js';
import {
  APPLIED_FILES,
  CONTROL_FILE,
  DEFAULT_CR_FILE,
  DESCRIPTOR_FILE,
  type Files,
  KUSTOMIZATION_FILE,
} from '../output/layout.js';
import { MANIFEST_FILE, MARKER_FILE, NAMESPACES_FILE } from '../output/layout.js';
import { addObjects, synthesize } from './constructs.js';
import { Marker, type MarkerProps, RevisionControl } from './control/control.js';
import type { Revision } from './revision.js';
import { guard } from './stamp.js';
import { chartFile, yamlFile } from './yaml-file.js';

/** The files of a revision's folder, by name. None for a revision that is in the output already. */
export function revisionFiles({ built, objects, namespaces, defaultCR, component, version }: Revision): Files {
  if (!built) return new Map();
  const manifest = chartFile((chart) => addObjects(chart, objects));
  const crText = defaultCR && yamlFile([defaultCR]);
  const images = findImages(objects, defaultCR);
  const descriptor = moduleDescriptor({
    component,
    version,
    manifest,
    defaultCR: crText,
    images,
    declared: built.declared,
  });
  const files: Files = new Map([
    [MANIFEST_FILE, manifest],
    [CONTROL_FILE, yamlFile(synthesize((chart) => new RevisionControl(chart, 'control', built.record)).map(guard))],
    [DESCRIPTOR_FILE, yamlFile([descriptor])],
    // Without it, Flux would apply every file in the folder.
    [
      KUSTOMIZATION_FILE,
      yamlFile([{ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources: APPLIED_FILES }]),
    ],
  ]);
  if (crText) files.set(DEFAULT_CR_FILE, crText);
  if (namespaces.length > 0) files.set(NAMESPACES_FILE, yamlFile(namespaces));
  return files;
}

export function markerFiles(marker: MarkerProps): Files {
  return new Map([[MARKER_FILE, yamlFile(synthesize((chart) => new Marker(chart, 'marker', marker)).map(guard))]]);
}
