import { createHash, generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packFiles } from '../../src/ocm/tar.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { tempDir } from '../support/cleanup.js';
import { cli, deployment } from '../support/fleet.js';
import { run } from '../support/process.js';

/** Writes text, bytes or YAML documents by path, and gives the folder. */
export function writeFiles(files, folder = tempDir()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, path), isRaw ? content : writeYamlStream([content].flat()));
  }
  return folder;
}

/** Runs our command, which must succeed, and gives its standard output. */
export async function ours(args, options = {}) {
  const { code, stdout, stderr } = await cli(args, options);
  if (code !== 0) throw new Error(`kyma-gitops ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return stdout;
}

/** Runs our command, which must fail with a proper error, and gives that. */
export async function refusal(args, options = {}) {
  const { code, stderr } = await cli(args, options);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.not.stringContaining('KYMA_GITOPS_DEBUG') });
  return stderr;
}

export function keyPair() {
  const pem = (type) => ({ type, format: 'pem' });
  const { privateKey, publicKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    privateKeyEncoding: pem('pkcs1'),
    publicKeyEncoding: pem('spki'),
  });
  const folder = writeFiles({ key: privateKey, pub: publicKey });
  return { key: join(folder, 'key'), pub: join(folder, 'pub'), publicKey };
}

const digestOf = (content) => `sha256:${createHash('sha256').update(content).digest('hex')}`;

/** Pushes a small image that is like no other, and gives its digest. */
export async function pushImage(reference, env = {}, fields = {}) {
  const tar = packFiles(new Map([['content', randomBytes(64)]]));
  const files = {};
  const add = (content, mediaType) => {
    files[`blobs/${digestOf(content).replace(':', '/')}`] = content;
    return { mediaType: `application/vnd.oci.image.${mediaType}`, digest: digestOf(content), size: content.length };
  };
  const rootfs = { type: 'layers', diff_ids: [digestOf(tar)] };
  const manifest = {
    schemaVersion: 2,
    mediaType: 'application/vnd.oci.image.manifest.v1+json',
    config: add(JSON.stringify({ architecture: 'amd64', os: 'linux', rootfs }), 'config.v1+json'),
    layers: [add(gzipSync(tar), 'layer.v1.tar+gzip')],
    ...fields,
  };
  const link = add(JSON.stringify(manifest), 'manifest.v1+json');
  const layout = writeFiles({ ...files, 'index.json': JSON.stringify({ schemaVersion: 2, manifests: [link] }) });
  await run('crane', ['push', layout, reference], { env });
  return link.digest;
}

export const imageDigest = async (reference, env = {}) => (await run('crane', ['digest', reference], { env })).trim();

export const unplaced = ({ metadata: { namespace, ...metadata }, ...object }) => ({ ...object, metadata });

export const kustomizeFiles = (folder, name, image) => ({
  [`${folder}/kustomization.yaml`]: { resources: ['deployment.yaml'] },
  [`${folder}/deployment.yaml`]: unplaced(deployment(name, image)),
});

export const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'offers.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Offer', plural: 'offers' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

export const chartFiles = (folder, repository, tag) => ({
  [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name: 'broker', version: '0.1.0' },
  [`${folder}/values.yaml`]: { replicas: 1, image: { repository, tag } },
  [`${folder}/crds/offers.yaml`]: CRD,
  [`${folder}/templates/deployment.yaml`]: `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: broker}}
  template:
    metadata: {labels: {app: broker}}
    spec:
      containers:
        - name: broker
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
`,
});

export const configData = (fields) => ({ apiVersion: 'config.ocm.software/v1alpha1', kind: 'ConfigData', ...fields });

export const workloadOf = (fleet, cluster, module) =>
  fleet.rendered.manifests(cluster, module).find(({ kind }) => kind === 'Deployment');

export const imageOf = (fleet, cluster, module) =>
  workloadOf(fleet, cluster, module).spec.template.spec.containers[0].image;

export const messagesOf = ({ errors }) =>
  errors.map(({ position, message }) => `${position?.file}:${position?.line}: ${message}`).join('\n');
