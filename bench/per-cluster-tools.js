// What kustomize and Helm take for one cluster, from a sample. Their cost does not depend on the fleet's size.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { CHANNELS, kyma, writeFile } from './fleet.js';
import { freshPath, run } from './measure.js';

const SAMPLE = 10;

function copyCluster(source, index, folder) {
  const cluster = kyma(index);
  writeFile(folder, 'kyma.yaml', cluster);
  const manifests = cluster.spec.modules.map(({ name, channel = cluster.spec.channel }) => {
    cpSync(join(source, 'modules', name, CHANNELS[channel], 'manifest.yaml'), join(folder, `${name}.yaml`));
    return `${name}.yaml`;
  });
  return ['kyma.yaml', ...manifests];
}

function mean(measure) {
  const times = Array.from({ length: SAMPLE }, (_, index) => measure(index, freshPath()).seconds);
  return times.reduce((sum, seconds) => sum + seconds) / SAMPLE;
}

export const kustomizeSeconds = (source) =>
  mean((index, folder) => {
    writeFile(folder, 'kustomization.yaml', { resources: copyCluster(source, index, folder) });
    return run('kustomize', ['build', folder]);
  });

export const helmSeconds = (source) =>
  mean((index, folder) => {
    copyCluster(source, index, join(folder, 'templates'));
    writeFile(folder, 'Chart.yaml', { apiVersion: 'v2', name: 'cluster', version: '1.0.0' });
    return run('helm', ['template', folder]);
  });
