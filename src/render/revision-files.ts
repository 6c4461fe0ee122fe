import { findImages } from '../manifest/images.js';
import { guard, stampedDigest } from '../manifest/stamp.js';
import type { Memo } from '../memo/memo.js';
import { moduleDescriptor } from '../ocm/resource-list.js';
import { HEADER } from '../record/names.js';
import { writeYaml } from '../yaml/write.js';
import { addObjects, synthesize } from './constructs.js';
import { Marker, type MarkerProps, RevisionControl } from './control/control.js';
import {
  APPLIED_FILES,
  CONTROL_FILE,
  DEFAULT_CR_FILE,
  DESCRIPTOR_FILE,
  type FileContent,
  type Files,
  KUSTOMIZATION_FILE,
  MANIFEST_FILE,
  MARKER_FILE,
  NAMESPACES_FILE,
} from './layout.js';
import type { Revision } from './revision.js';
import { yamlFile } from './yaml-file.js';

/**
 * The files of a revision's folder, by name. None for a revision that is in the output already.
 * Versions and variants share most objects, so `written` keeps each one's YAML by its digest.
 */
export function revisionFiles(
  { built, objects, namespaces, defaultCR, component, version }: Revision,
  written: Memo<unknown, string>,
): Files {
  if (!built) return new Map();
  const manifest = (): string => {
    const shipped = synthesize((chart) => addObjects(chart, objects));
    return HEADER + shipped.map((object) => written.get(stampedDigest(object), () => writeYaml(object))).join('---\n');
  };
  const crText = defaultCR && yamlFile([defaultCR]);
  const descriptor = (): string => {
    const images = findImages(objects, defaultCR);
    return yamlFile([
      moduleDescriptor({
        component,
        version,
        manifest: manifest(),
        defaultCR: crText,
        images,
        declared: built.declared,
      }),
    ]);
  };
  const files = new Map<string, FileContent>([
    [MANIFEST_FILE, manifest],
    [
      CONTROL_FILE,
      () => yamlFile(synthesize((chart) => new RevisionControl(chart, 'control', built.record)).map(guard)),
    ],
    [DESCRIPTOR_FILE, descriptor],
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
