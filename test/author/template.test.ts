import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeTemplate } from '../../src/author/write-template.js';
import { readYaml } from '../../src/yaml/read.js';
import { writeFiles } from '../ocm/support.js';
import { tempDir } from '../support/cleanup.js';
import { cli, configMap, deployment, filesIn, TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { serveHttp } from '../support/ports.js';
import { run } from '../support/process.js';
import { moduleConfig, startImages } from './support.js';

const greeter = (version, config = {}, files = {}) =>
  moduleConfig('greeter', version, [deployment('greeter', `registry.example.com/greeter:${version}`)], config, files);
const parse = (text) => readYaml({ file: 'file', text })[0].value;
const versionsIn = async (fleet) => {
  await fleet.deliver();
  return Object.fromEntries(fleet.rendered.modules().map(({ cluster, version }) => [cluster, version]));
};
const twoClusters = () => new TestFleet().cluster('dev', ['greeter'], { channel: 'fast' }).cluster('prod', ['greeter']);

test('a fleet renders a fresh template with no registry and no vendoring', async () => {
  const fleet = twoClusters();
  const config = greeter('1.0.0', { defaultCR: 'cr.yaml' }, { 'cr.yaml': configMap('settings', { a: 'b' }) });
  const channels = ['--channel', 'fast', '--channel', 'regular'];
  const { code, stdout } = await fleet.cli('module', 'template', config, '--to', '.', ...channels);
  expect(code).toBe(0);
  expect(stdout.trim().split('\n')).toEqual(
    ['1.0.0-manifest', '1.0.0', 'release-meta'].map((part) => `modules/greeter/greeter-${part}.yaml`),
  );
  expect(await versionsIn(fleet)).toEqual({ dev: '1.0.0', prod: '1.0.0' });
  const { spec } = parse(fleet.read('modules/greeter/greeter-1.0.0.yaml'));
  expect(spec.data).toEqual(configMap('settings', { a: 'b' }));
  expect(spec.descriptor.component.name).toBe('example.com/module/greeter');
  expect(spec.descriptor.component.resources.map(({ name }) => name)).toEqual([
    'raw-manifest',
    'default-cr',
    'greeter',
  ]);
});

test("it edits the fleet's own ModuleReleaseMeta, wherever that is, and only the channels named", async () => {
  const fleet = twoClusters().module('greeter', '1.0.0');
  const meta = (channels) =>
    `# Ours.\r\napiVersion: operator.kyma-project.io/v1beta2\r\nkind: ModuleReleaseMeta\r\nmetadata: {name: greeter}\r\nspec:\r\n  moduleName: greeter\r\n  channels:\r\n${channels}`;
  fleet.write('meta/all.yaml', meta('    - {channel: regular, version: 1.0.0} # careful\r\n'));
  const config = greeter('1.1.0');
  await writeTemplate(config, { to: join(fleet.source, 'elsewhere'), channels: ['fast'] });
  expect(await versionsIn(fleet)).toEqual({ dev: '1.1.0', prod: '1.0.0' });

  const { written } = await writeTemplate(config, { to: join(fleet.source, 'elsewhere'), channels: ['regular'] });
  expect(written).toEqual([expect.stringMatching(/meta\/all.yaml$/)]);
  expect(fleet.read('meta/all.yaml')).toContain(meta('    - {channel: regular, version: 1.1.0} # careful\r\n'));
  expect(await versionsIn(fleet)).toEqual({ dev: '1.1.0', prod: '1.1.0' });
});

test('per-channel templates move on one at a time, and a later ModuleReleaseMeta keeps their channels', async () => {
  const fleet = twoClusters();
  const to = fleet.source;
  await writeTemplate(greeter('1.0.0'), { to, channels: ['fast', 'regular'], perChannel: true });
  await writeTemplate(greeter('1.1.0'), { to, channels: ['fast'], perChannel: true });
  expect(await versionsIn(fleet)).toEqual({ dev: '1.1.0', prod: '1.0.0' });
  expect(parse(fleet.read('modules/greeter/greeter-fast.yaml')).spec.channel).toBe('fast');

  await writeTemplate(greeter('1.2.0'), { to, channels: ['fast'] });
  expect(await versionsIn(fleet)).toEqual({ dev: '1.2.0', prod: '1.0.0' });
  await expect(writeTemplate(greeter('1.3.0'), { to, channels: ['fast'], perChannel: true })).rejects.toThrow(
    'overrule',
  );
});

test('a version that is there changes only with --overwrite', async () => {
  const to = tempDir();
  await writeTemplate(greeter('1.0.0'), { to, channels: ['fast'] });
  const before = filesIn(to);
  expect((await writeTemplate(greeter('1.0.0'), { to, channels: ['fast'] })).written).toEqual([]);

  const other = moduleConfig('greeter', '1.0.0', [configMap('other')]);
  await expect(writeTemplate(other, { to, channels: ['regular'] })).rejects.toThrow('Use a new version');
  expect(filesIn(to)).toEqual(before);
  await writeTemplate(other, { to, overwrite: true });
  expect(filesIn(to)['greeter-1.0.0-manifest.yaml']).toContain('name: other');
});

test('it writes nothing that would give a fleet one template or one ModuleReleaseMeta twice', async () => {
  const fleet = twoClusters().module('greeter', '1.0.0');
  const options = { to: fleet.source, channels: ['fast'], overwrite: true };
  await expect(writeTemplate(greeter('1.0.0'), options)).rejects.toThrow('template-1.0.0.yaml:1:1: This is already');
  fleet.write('channels.yaml', 'kind: ModuleReleaseMeta\n  broken: [');
  const before = filesIn(fleet.source);
  await expect(writeTemplate(greeter('1.1.0'), options)).rejects.toThrow('channels.yaml:');
  expect(filesIn(fleet.source)).toEqual(before);
});

test('a mandatory module gets a mandate, and no channel', async () => {
  const fleet = new TestFleet().cluster('dev', []);
  await writeTemplate(greeter('1.0.0', { mandatory: true }), { to: fleet.source });
  await writeTemplate(greeter('1.1.0', { mandatory: true }), { to: fleet.source });
  expect(await versionsIn(fleet)).toEqual({ dev: '1.1.0' });
  await expect(writeTemplate(greeter('1.2.0'), { to: fleet.source, channels: ['fast'] })).rejects.toThrow('mandatory');
});

test("a URL's content is copied in, and its token is not", async () => {
  const url = await serveHttp((_, response) => response.end(JSON.stringify(configMap('remote'))));
  const to = tempDir();
  const manifest = `${url}/manifest.yaml?token=hunter2`;
  await writeTemplate(greeter('1.0.0', { manifest, resources: { rawManifest: manifest } }), { to });
  expect(filesIn(to)['greeter-1.0.0-manifest.yaml']).toContain('remote');
  expect(JSON.stringify(filesIn(to))).not.toContain('hunter2');
});

test('CRLF and a BOM give the same files', async () => {
  const [clean, saved] = [tempDir(), tempDir()];
  const config = greeter('1.0.0');
  const files = Object.entries(filesIn(join(config, '..')));
  const windows = writeFiles(
    Object.fromEntries(files.map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`])),
  );
  await writeTemplate(config, { to: clean });
  await writeTemplate(join(windows, 'module-config.yaml'), { to: saved });
  expect(filesIn(saved)).toEqual(filesIn(clean));
});

test.each([
  [{ version: null }, /module-config.yaml:\d+:1: error: The version is missing/],
  [{ version: 'main' }, /module-config.yaml:\d+:1: error: version cannot be "main"/],
  [{ name: 'Greeter' }, /module-config.yaml:1:1: error: name cannot be "Greeter"/],
  [{ manifest: 'gone.yaml' }, /module-config.yaml:\d+:1: error: There is no file .*gone.yaml/],
  [{ defaultCR: 'two.yaml' }, /two.yaml:1:1: error: A module has one default CR/],
])('%j is refused with its position', async (config, message) => {
  const to = tempDir();
  const file = greeter('1.0.0', config, { 'two.yaml': [configMap('a'), configMap('b')] });
  const { code, stderr } = await cli(['module', 'template', file, '--to', to]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(filesIn(to)).toEqual({});
});

test('it warns of a misspelt field, a moving tag, and a version that upstream would refuse', async () => {
  const config = moduleConfig('greeter', '1.0.0-rc.1', [deployment('greeter', 'nginx')], { defaultCr: 'cr.yaml' });
  const { warnings } = await writeTemplate(config, { to: tempDir() });
  expect(warnings.map(({ code }) => code)).toEqual(['unknown-field', 'not-upstream', 'moving-tag']);
  expect(warnings[0].message).toContain('Did you mean "defaultCR"?');
});

test('it warns where clusters lose their version, or a channel goes back', async () => {
  const to = tempDir();
  const warningsOf = async (version, channels) =>
    (await writeTemplate(greeter(version), { to, channels })).warnings.map(({ code }) => code);
  expect(await warningsOf('1.0.0', [])).toEqual([]);
  expect(await warningsOf('1.1.0', ['fast'])).toEqual(['first-channel']);
  expect(await warningsOf('1.0.0', ['fast', 'regular'])).toEqual(['channel-downgrade']);
});

describe('the OCM component', () => {
  let archive, keys, fleet, digest;
  beforeAll(async () => {
    const pushed = await (await startImages()).push('greeter:1.0.0');
    digest = pushed.digest;
    const pair = generateKeyPairSync('rsa', {
      modulusLength: 2048,
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    });
    keys = writeFiles({ 'release.key': pair.privateKey, 'release.pub': pair.publicKey });
    archive = join(tempDir(), 'greeter.ctf');
    fleet = new TestFleet({ trust: [{ keys: ['release.pub'] }] }).cluster('dev', ['greeter']);
    fleet.write('release.pub', pair.publicKey);
    const config = moduleConfig('greeter', '1.0.0', [deployment('greeter', pushed.image)]);
    const flags = ['--to', '.', '--key', join(keys, 'release.key'), '--archive', archive];
    expect(await fleet.cli('module', 'template', config, ...flags)).toMatchObject({ code: 0 });
  });

  test("passes a fleet's trust rule once signed", async () => {
    await fleet.deliver();
    expect(JSON.stringify(fleet.rendered.manifests('dev'))).toContain(digest);
    expect(await cli(['ocm', 'verify', archive, '--key', join(keys, 'release.pub')])).toMatchObject({ code: 0 });
  });

  describeWith('ocm')('in its archive', () => {
    test('is read by the ocm CLI', async () => {
      const options = { env: { HOME: tempDir() } };
      const file = join(tempDir(), 'manifest');
      await run('ocm', ['download', 'resources', archive, 'raw-manifest', '-O', file], options);
      expect(readFileSync(file, 'utf8')).toBe(fleet.read('modules/greeter/greeter-1.0.0-manifest.yaml'));
    });
  });
});
