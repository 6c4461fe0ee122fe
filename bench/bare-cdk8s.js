// The yardstick: what one would write by hand. Modules once, one App per cluster, no checks, memory or OCM.
import { readdirSync, readFileSync } from 'node:fs';
import { ApiObject, App, Chart } from 'cdk8s';
import { parse, parseAllDocuments } from 'yaml';

const [source, out] = process.argv.slice(2);
const read = (path) => readFileSync(`${source}/${path}`, 'utf8');

function synth(folder, objects) {
  const app = new App({ outdir: `${out}/${folder}` });
  const chart = new Chart(app, 'chart');
  objects.forEach((object, index) => new ApiObject(chart, String(index), object));
  app.synth();
}

const kustomization = (name, path) => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name, namespace: 'flux-system' },
  spec: {
    sourceRef: { kind: 'GitRepository', name: 'fleet' },
    path,
    prune: false,
    deletionPolicy: 'Orphan',
    interval: '10m',
  },
});

const channels = new Map();
for (const module of readdirSync(`${source}/modules`)) {
  for (const { channel, version } of parse(read(`modules/${module}/channels.yaml`)).spec.channels) {
    const folder = `modules/${module}/${version}`;
    channels.set(`${module} ${channel}`, folder);
    synth(
      folder,
      parseAllDocuments(read(`${folder}/manifest.yaml`)).map((document) => document.toJS()),
    );
  }
}

for (const file of readdirSync(`${source}/clusters`)) {
  const kyma = parse(read(`clusters/${file}`));
  const { channel, modules } = kyma.spec;
  const syncs = modules.map((module) =>
    kustomization(module.name, channels.get(`${module.name} ${module.channel ?? channel}`)),
  );
  synth(`clusters/${kyma.metadata.name}`, [kyma, ...syncs]);
}
