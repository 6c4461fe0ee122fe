import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { unpackFiles } from '../../src/ocm/tar.js';
import { tempDir } from '../support/cleanup.js';
import { deployment, TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { run } from '../support/process.js';
import { startRegistry } from '../support/registry.js';
import { certificates } from './certificates.js';
import { withTls } from './proxy.js';
import { imageDigest, imageOf, keyPair, kustomizeFiles, ours, pushImage, refusal, writeFiles } from './support.js';

const NAME = 'kyma-project.io/kcp/broker';
const MODULE = 'kyma-project.io/module/keda';

describe.each([
  ['open', false, []],
  ['authenticated', true, ['docker-registry']],
])('on an %s registry with a private CA', (_, auth, needs) =>
  describeWith('ocm', ...needs)('the ocm CLI', () => {
    let host, env, ocm, keys;
    beforeAll(async () => {
      const registry = await startRegistry({ auth });
      const { host: front, ca } = await withTls(registry.host);
      host = front;
      const [hostname, port] = host.split(':');
      const { username, password } = registry;
      const credentials = [{ type: 'Credentials', properties: { username, password } }];
      const consumers = [{ identity: { type: 'OCIRegistry', hostname, port }, credentials }];
      const HOME = writeFiles({ '.ocmconfig': { type: 'credentials.config.ocm.software', consumers } });
      const auths = { [host]: { auth: btoa(`${username}:${password}`) } };
      env = { DOCKER_CONFIG: writeFiles({ 'config.json': JSON.stringify({ auths }) }), SSL_CERT_FILE: ca };
      ocm = (args, cwd) => run('ocm', args, { cwd, env: { HOME, SSL_CERT_FILE: ca } });
      keys = keyPair();
    });

    test('lists, downloads and verifies what we build, push and sign', async () => {
      const image = `${host}/images/broker:1.0.0`;
      await pushImage(image, env);
      const config = { name: NAME, version: '1.0.0+abc', manifest: 'k', labels: { team: 'a<b' } };
      const cwd = writeFiles({ 'component.yaml': config, ...kustomizeFiles('k', 'broker', image) });
      await ours(['ocm', 'build', '--to', './all.tgz'], { cwd });
      expect(await ocm(['get', 'resources', './all.tgz'], cwd)).toMatch(/raw-manifest +1.0.0\+abc +Directory +local/);
      const address = (await ours(['ocm', 'push', './all.tgz', '--to', `${host}/ours`], { cwd, env })).trim();
      expect(await ocm(['get', 'componentversions', `${host}/ours//${NAME}`])).toContain('1.0.0+abc');

      await ocm(['download', 'resources', address, 'raw-manifest', '-O', 'blob'], cwd);
      const files = unpackFiles(readFileSync(join(cwd, 'blob')), 'blob', 'plain');
      expect(files.get('deployment.yaml').toString()).toBe(readFileSync(join(cwd, 'k/deployment.yaml'), 'utf8'));

      const verify = (...args) => ocm(['verify', 'componentversion', ...args, address]);
      for (const version of ['v3', 'v2', 'v1']) {
        const options = ['--signature', version, '--normalisation', `jsonNormalisation/${version}`];
        await ours(['ocm', 'sign', address, '--key', keys.key, ...options], { env });
        expect(await verify('--signature', version, '--public-key', keys.pub)).toContain('successfully verified');
      }
      const { root, issue } = await certificates();
      const signer = await issue('release', await issue('intermediate', root, { ca: true }));
      await ours(['ocm', 'sign', address, '--key', signer.key, '--cert', signer.chain, '--signature', 'release'], {
        env,
      });
      expect(await verify('--signature', 'release', '--ca-cert', root.chain)).toContain('successfully verified');
      if (auth)
        expect(
          await refusal(['ocm', 'verify', address, '--key', keys.pub], { env: { ...env, DOCKER_CONFIG: tempDir() } }),
        ).toContain('crane auth login');
    });

    test('pushes, signs and transfers what we vendor, verify and render', async () => {
      const image = `${host}/images/keda:2.0.0`;
      const digest = await pushImage(image, env);
      const resources = [
        { name: 'raw-manifest', type: 'directoryTree', input: { type: 'dir', path: 'manifest', compress: true } },
        {
          name: 'keda',
          version: '2.0.0',
          type: 'ociArtifact',
          relation: 'external',
          access: { type: 'ociArtifact', imageReference: `${image}` },
        },
      ];
      const cwd = writeFiles({
        'manifest/keda.yaml': deployment('keda', image),
        'constructor.yaml': {
          components: [{ name: MODULE, version: '2.0.0', provider: { name: 'example.com' }, resources }],
        },
      });
      await ocm(
        [
          'add',
          'componentversions',
          '--create',
          '--scheme',
          'ocm.software/v3alpha1',
          '--file',
          './ctf',
          'constructor.yaml',
        ],
        cwd,
      );
      await ocm(
        [
          'sign',
          'componentversion',
          '--signature',
          'release',
          '--private-key',
          keys.key,
          '--algorithm',
          'RSASSA-PSS',
          './ctf',
        ],
        cwd,
      );
      await ocm(['transfer', 'ctf', '--copy-resources', './ctf', `${host}/theirs`], cwd);
      await ocm(['transfer', 'ctf', '--copy-resources', '--type', 'tgz', './ctf', './whole.tgz'], cwd);
      await ours(['ocm', 'verify', './whole.tgz', '--key', keys.pub], { cwd });
      await ours(['ocm', 'mirror', './whole.tgz', '--to', `${host}/unpacked`], { cwd, env });

      for (const path of ['theirs', 'unpacked']) {
        await ours(['ocm', 'verify', `${host}/${path}//${MODULE}:2.0.0`, '--key', keys.pub], { env });
        const fleet = new TestFleet({ ocmRepository: `${host}/${path}`, trust: [{ keys: ['release.pub'] }] })
          .write('release.pub', keys.publicKey)
          .module('keda', '2.0.0', { resources: [] })
          .cluster('one', ['keda']);
        await ours(['vendor', fleet.source], { env });
        await fleet.deliver();
        expect(imageOf(fleet, 'one')).toBe(`${host}/${path}/images/keda:2.0.0@${digest}`);
        expect(await imageDigest(imageOf(fleet, 'one'), env)).toBe(digest);

        const header = (table) => table.split('\n')[0].trim().split(/ +/);
        expect(header(await ours(['get', 'resources', 'one', '--out', fleet.out, '-o', 'wide']))).toEqual(
          header(await ocm(['get', 'resources', './ctf', '-o', 'wide'], cwd)),
        );
      }
    });
  }),
);

describeWith('ocm')('normalisation', () => {
  test.each(['v2', 'ocm.software/v3alpha1'])("of random %s descriptors is the ocm CLI's", async (scheme) => {
    const word = fc.string({ unit: fc.constantFrom(...'aZ<&é" 😀'), minLength: 1, maxLength: 4 });
    const value = fc.oneof(word, fc.integer(), fc.boolean(), fc.dictionary(word, fc.oneof(word, fc.array(word))));
    const labels = fc.uniqueArray(
      fc.record(
        { name: fc.constantFrom('aa', 'bb'), value, signing: fc.constant(true), version: fc.constant('v1') },
        { requiredKeys: ['name', 'value'] },
      ),
      { selector: ({ name }) => name },
    );
    const element = fc.record({ labels, extraIdentity: fc.constant({ os: 'linux' }) }, { requiredKeys: [] });
    const components = fc
      .sample(fc.tuple(labels, labels, element, element, element), { seed: 1, numRuns: 12 })
      .map(([own, provider, text, open, source], index) => ({
        name: `example.com/c${index}`,
        version: '1.0.0',
        labels: own,
        provider: { name: 'example.com', labels: provider },
        resources: [
          { ...text, name: 'text', type: 'plainText', input: { type: 'utf8', text: 'a' } },
          { ...open, name: 'open', type: 'blob', version: '1.0.0', relation: 'external', access: { type: 'none' } },
        ],
        sources: [{ ...source, name: 'source', type: 'git', version: '1.0.0', input: { type: 'utf8', text: 'b' } }],
      }));
    const cwd = writeFiles({ 'constructor.yaml': JSON.stringify({ components }) });
    const ocm = (...args) => run('ocm', args, { cwd, env: { HOME: cwd } });
    await ocm('add', 'componentversions', '--create', '--scheme', scheme, '--file', './ctf', 'constructor.yaml');
    const { key, pub } = keyPair();
    for (const version of ['v1', 'v2', 'v3']) {
      await ocm('sign', 'componentversion', '-s', version, '-K', key, '-N', `jsonNormalisation/${version}`, './ctf');
      const verified = await ours(['ocm', 'verify', './ctf', '--key', pub, '--signature', version], { cwd });
      expect(verified.match(/Verified/g)).toHaveLength(components.length);
    }
  });
});

describeWith('ocm')('a component that refers to another', () => {
  test('is signed by either tool for the other, pushed whole, and bound to its child', async () => {
    const component = (name, text, more) => ({
      ...{ name: `example.com/${name}`, version: '1.0.0', provider: { name: 'example.com' }, ...more },
      resources: [{ name: 'text', type: 'plainText', input: { type: 'utf8', text } }],
    });
    const componentReferences = [{ name: 'child', componentName: 'example.com/child', version: '1.0.0' }];
    const cwd = writeFiles({
      'both.yaml': { components: [component('child', 'a'), component('parent', 'b', { componentReferences })] },
      'other.yaml': { components: [component('child', 'changed')] },
    });
    const ocm = (...args) => run('ocm', args, { cwd, env: { HOME: cwd } });
    const { key, pub } = keyPair();
    const parent = (archive) => `./${archive}//example.com/parent:1.0.0`;
    for (const archive of ['./ours', './theirs']) await ocm('add', 'cv', '--create', '--file', archive, 'both.yaml');

    await ocm('sign', 'cv', '-s', 'release', '-K', key, '--repo', './theirs', 'example.com/parent:1.0.0');
    await ours(['ocm', 'verify', parent('theirs'), '--key', pub], { cwd });
    await ours(['ocm', 'sign', parent('ours'), '--key', key], { cwd });
    await ours(['ocm', 'push', parent('ours'), '--to', './copy'], { cwd });
    const verified = await ocm(
      'verify',
      'cv',
      '-s',
      'default',
      '-k',
      pub,
      '--repo',
      './copy',
      'example.com/parent:1.0.0',
    );
    expect(verified).toContain('successfully verified');

    await ocm('add', 'cv', '--create', '--file', './other', 'other.yaml');
    await ours(['ocm', 'push', './other', '--to', './copy', '--overwrite'], { cwd });
    expect(await refusal(['ocm', 'verify', parent('copy'), '--key', pub], { cwd })).toContain(
      'is not the component that',
    );
  });
});
