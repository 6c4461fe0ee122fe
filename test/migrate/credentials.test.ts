import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { withoutCredentials } from '../../src/migrate/import/credentials.js';
import { readYaml } from '../../src/yaml/read.js';
import { tempDir } from '../support/cleanup.js';
import { corpusFiles } from '../support/corpus.js';
import { cli, filesIn } from '../support/fleet.js';
import { corpusPath, describeWith } from '../support/optional.js';
import { kyma, list, manifest, OP, template } from './objects.js';

const SECRET = 'hunter2hunter2hunter2';
const clean = (value) => withoutCredentials(value, () => {});

const HIDING_PLACES = [
  { password: SECRET },
  { clientSecret: SECRET },
  { api_key: SECRET },
  { DB_PASS: SECRET },
  { accessToken: SECRET },
  { credentials: { user: 'me', value: SECRET } },
  { credentials: { key: SECRET } },
  { tokens: [SECRET] },
  { auth: SECRET },
  { env: [{ name: 'GITHUB_TOKEN', value: SECRET }] },
  { headers: [{ name: 'Authorization', value: SECRET }] },
  { args: [`--password=${SECRET}`] },
  { args: ['--token', SECRET] },
  { config: `host: db\npassword: ${SECRET}\n` },
  { config: `{"apiKey":"${SECRET}"}` },
  { dsn: `Server=db;Password=${SECRET};` },
  { dsn: `me:${SECRET}@tcp(db:3306)/app` },
  { url: `postgres://me:${SECRET}@db/app` },
  { url: `https://me:a/${SECRET}@example.com/app` },
  { tokenUrl: `https://${SECRET}@example.com/` },
  { url: `https://example.com/a?ref=main&s=${SECRET}` },
  { url: `https://example.com/a#access=${SECRET}` },
  { note: `ghp_${SECRET}` },
  { tls: `-----BEGIN EC PRIVATE KEY-----\n${SECRET}` },
  { extra: { apiVersion: 'v1', kind: 'Secret', data: { path: SECRET }, stringData: { name: SECRET } } },
  { metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': `{"a":"${SECRET}"}` } } },
];

test('a credential is left out wherever it is nested, and its place is told', () => {
  const steps = fc.array(fc.constantFrom('spec', 'backend', 'secretRef', 0), { maxLength: 4 });
  for (const place of HIDING_PLACES) {
    fc.assert(
      fc.property(steps, (path) => {
        const found = [];
        const value = path.reduce((inner, step) => (step === 0 ? [inner] : { [step]: inner }), place);
        expect(JSON.stringify(withoutCredentials(value, (at) => found.push(at)))).not.toContain(SECRET);
        expect(found).not.toEqual([]);
      }),
      { seed: 1, numRuns: 10 },
    );
  }
});

test.each([
  { secretName: 'db', existingSecret: 'db', imagePullSecrets: [{ name: 'registry' }] },
  { password: { valueFrom: { secretKeyRef: { name: 'db', namespace: 'app', key: 'password' } } } },
  { automountServiceAccountToken: false, tokenTTL: '1h', maxTokens: 5, password: '' },
  { image: `registry.example.com:5000/a:1.0@sha256:${'a'.repeat(64)}`, short: `a:1.0@sha256:${'a'.repeat(64)}` },
  { link: 'https://example.com:8443/a@b/c.yaml?ref=main', docs: 'https://example.com/#/user/README' },
  { matchLabels: { 'example.com/has-token': 'true' }, contact: 'mailto:team@example.com' },
  { repository: 'git@example.com:team/a.git', other: 'ssh://git@example.com/a.git' },
])('%j is no credential', (value) => expect(clean(value)).toEqual(value));

test('no credential in a dump reaches the tree or the terminal', async () => {
  const root = tempDir();
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': SECRET,
    note: SECRET,
    [`${OP}/doc-url`]: `https://${SECRET}@example.com/`,
  };
  const metadata = { annotations, labels: { 'example.com/api-token': SECRET } };
  const failing = kyma('a', { keda: '1.0.0' }, metadata);
  failing.status.modules[0].message = `cannot pull with ${SECRET}`;
  const spec = {
    resources: [{ name: 'rawManifest', link: `https://me:${SECRET}@example.com/keda.yaml?sig=${SECRET}` }],
    data: { apiVersion: 'example.com/v1', kind: 'Keda', spec: { size: 3, places: HIDING_PLACES } },
    descriptor: { component: { repositoryContexts: [{ baseUrl: `me:${SECRET}@registry.example.com` }] } },
  };
  const objects = [
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'kubeconfig-a' }, stringData: { config: SECRET } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other' }, data: { a: SECRET } },
    failing,
    manifest('a', 'keda', '1.0.0', `https://me:${SECRET}@registry.example.com/kyma/component-descriptors`),
    template('keda', '1.0.0', spec, metadata),
    template('broken', '1.0.0', { resources: `https://me:${SECRET}@example.com/` }),
  ];
  writeFileSync(join(root, 'dump.json'), JSON.stringify(list(objects)));
  const { stdout, stderr } = await cli(['import', 'dump.json', '--to', 'fleet'], { cwd: root });
  const files = filesIn(join(root, 'fleet'));
  expect(JSON.stringify([files, stdout, stderr])).not.toContain(SECRET);
  expect(files['modules/keda/template-1.0.0.yaml']).toMatch(/size: 3[^]*link: https:\/\/example.com\/keda.yaml\n/);
  expect(stderr).toContain('at spec.resources.0.link');
});

describeWith('corpus')('real default CRs', () => {
  test('lose nothing', () => {
    const files = corpusFiles('modules').filter((file) => file.endsWith('default-cr.yaml'));
    expect(files.length).toBeGreaterThan(20);
    for (const file of files) {
      const [{ value }] = readYaml({ file, text: readFileSync(corpusPath(file), 'utf8') });
      expect(clean(value)).toEqual(value);
    }
  });
});
