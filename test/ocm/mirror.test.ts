import { readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startImages } from '../author/support.js';
import { tempDir } from '../support/cleanup.js';
import { eventually } from '../support/eventually.js';
import { CLI, deployment, TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { serveHttp } from '../support/ports.js';
import { run, start } from '../support/process.js';
import { startRegistry } from '../support/registry.js';
import { withReferrersApi } from './proxy.js';
import { imageDigest, imageOf, keyPair, ours, pushImage, refusal, writeFiles } from './support.js';

const KEDA = 'kyma-project.io/module/keda';
const outcomes = (json) => [...new Set(JSON.parse(json).map(({ outcome }) => outcome))];

describeWith('docker-registry')('an air gap', () => {
  test('a fleet crosses it in an archive, with its signatures', async () => {
    const [outside, inside] = await Promise.all([startRegistry(), startRegistry({ auth: true })]);
    const env = { DOCKER_CONFIG: inside.dockerConfig };
    const at = (name) => `${outside.host}/public/${name}`;
    const [keda, scaler] = await Promise.all(
      ['keda:1', 'scaler:1', 'agent:1', 'nats:amd64', 'nats:arm64'].map((name) => pushImage(at(name))),
    );
    await run('crane', ['index', 'append', '-m', at('nats:amd64'), '-m', at('nats:arm64'), '-t', at('nats:1')]);
    const signatureTag = `keda:${keda.replace(':', '-')}.sig`;
    const signature = await pushImage(at(signatureTag));

    const keys = keyPair();
    const cwd = writeFiles({
      'keda.yaml': deployment('keda', at('keda:1')),
      'component.yaml': {
        name: KEDA,
        version: '1.0.0',
        manifest: 'keda.yaml',
        images: { scaler: at(`scaler@${scaler}`) },
      },
    });
    await ours(['ocm', 'build'], { cwd });
    await ours(['ocm', 'sign', 'components.ctf', '--key', keys.key], { cwd });
    await ours(['ocm', 'push', 'components.ctf', '--to', `${outside.host}/components`], { cwd });

    const settings = {
      agent: { image: at('agent:1') },
      mirrors: [{ from: `${outside.host}/public`, to: `${inside.host}/kyma/images` }],
      trust: [{ keys: ['release.pub'], components: [KEDA] }],
    };
    const fleet = new TestFleet({ ...settings, ocmRepository: `${outside.host}/components` })
      .write('release.pub', keys.publicKey)
      .module('keda', '1.0.0', { resources: [] })
      .module('nats', '1.0.0', { objects: [deployment('nats', at('nats:1'))] })
      .cluster('one', ['keda', 'nats']);
    await ours(['vendor', fleet.source]);
    await fleet.deliver();
    const archive = join(tempDir(), 'fleet.tar');
    const pack = () =>
      ours(['ocm', 'mirror', '--source', fleet.source, '--out', fleet.out, '--to', archive, '-o', 'json']);
    expect(outcomes(await pack())).toEqual(['copied']);
    const { ino } = statSync(archive);
    expect(outcomes(await pack())).toEqual(['present']);
    expect(statSync(archive).ino).toBe(ino);

    await outside.stop();
    const unpack = () => ours(['ocm', 'mirror', archive, '--to', `${inside.host}/kyma`, '-o', 'json'], { env });
    expect(outcomes(await unpack())).toEqual(['copied']);
    expect(outcomes(await unpack())).toEqual(['present']);
    await ours(['ocm', 'verify', `${inside.host}/kyma//${KEDA}:1.0.0`, '--key', keys.pub], { env });
    expect(await imageDigest(`${inside.host}/kyma/images/${signatureTag}`, env)).toBe(signature);

    const expectAllInside = async () => {
      await fleet.deliver();
      const applied = Object.values(fleet.files()).flatMap((text) => [
        ...text.matchAll(/ image(?:Reference)?: "?([^\s"]+)/g),
      ]);
      const images = [...new Set(applied.map(([, image]) => image))];
      expect(images).toHaveLength(4);
      for (const image of images) {
        expect(image.startsWith(`${inside.host}/kyma/images/`)).toBe(true);
        await run('crane', ['validate', '--fast', '--remote', image], { env });
      }
    };
    await expectAllInside();
    fleet.remove('vendor').settings({ ...settings, ocmRepository: `${inside.host}/kyma` });
    await ours(['vendor', fleet.source], { env });
    await expectAllInside();
  });
});

describe('between registries', () => {
  let host;
  let count = 0;
  beforeAll(async () => ({ host } = await startRegistry()));

  async function mirroredFleet() {
    const [from, to] = [`${host}/from${++count}`, `${host}/to${count}`];
    const [keda] = await Promise.all(['keda', 'nats', 'agent'].map((name) => pushImage(`${from}/${name}:1`)));
    const fleet = new TestFleet({ agent: { image: `${from}/agent:1` }, mirrors: [{ from, to }] });
    for (const name of ['keda', 'nats']) {
      fleet
        .module(name, '1.0.0', { objects: [deployment(name, `${from}/${name}:1`)] })
        .cluster(name, [name], { labels: { runs: name } });
    }
    await fleet.deliver();
    return { fleet, from, to, keda, args: ['ocm', 'mirror', '--source', fleet.source, '--out', fleet.out] };
  }

  test('only what the chosen clusters need is copied, and pins outlast a moved tag', async () => {
    const { fleet, from, to, keda, args } = await mirroredFleet();
    const copied = JSON.parse(await ours([...args, '-l', 'runs=keda', '--pin', '-o', 'json']));
    expect(copied.map(({ target }) => target)).toEqual([`${to}/agent:1`, `${to}/keda:1`]);
    await pushImage(`${from}/keda:1`);
    await fleet.deliver();
    expect([imageOf(fleet, 'keda'), imageOf(fleet, 'nats')]).toEqual([`${to}/keda:1@${keda}`, `${to}/nats:1`]);
    expect(outcomes(await ours([...args, '--cluster', 'keda', '-o', 'json']))).toEqual(['present']);
  });

  test('a tag is not replaced unasked, and one failure does not stop the rest', async () => {
    const { from, to, keda, args } = await mirroredFleet();
    const theirs = await pushImage(`${to}/keda:1`);
    expect(await refusal(args)).toContain(`${to}/keda:1 is already ${theirs}`);
    expect(await imageDigest(`${to}/keda:1`)).toBe(theirs);
    expect(await imageDigest(`${to}/nats:1`)).toBe(await imageDigest(`${from}/nats:1`));
    await ours([...args, '--overwrite']);
    expect(await imageDigest(`${to}/keda:1`)).toBe(keda);
  });

  test('an image that is missing, or damaged on the way, is an error on the far side too', async () => {
    const { fleet, from, to, args } = await mirroredFleet();
    const archive = join(tempDir(), 'fleet');
    await fleet.module('nats', '1.0.0', { objects: [deployment('nats', `${from}/nats:absent`)] }).deliver();
    expect(await refusal([...args, '--to', archive])).toContain(`There is no ${from}/nats:absent`);
    const blobs = readdirSync(join(archive, 'blobs')).map((name) => join(archive, 'blobs', name));
    for (const blob of blobs.filter((file) => statSync(file).size < 200)) writeFileSync(blob, 'damaged');
    const stderr = await refusal(['ocm', 'mirror', archive]);
    expect(stderr).toMatch(/nats:absent: There is no/);
    expect(stderr).toMatch(/keda:1: The blob \S+ is damaged/);
    await expect(imageDigest(`${to}/keda:1`)).rejects.toThrow('UNKNOWN');
  });

  test('an interrupted run leaves neither an archive nor temporary files', async () => {
    const waiting = [];
    const silent = new URL(await serveHttp((_, response) => waiting.push(response))).host;
    const fleet = new TestFleet({ agent: { image: `${silent}/agent:1` } }).cluster('one', []);
    await fleet.deliver();
    const TMPDIR = tempDir();
    const args = [CLI, 'ocm', 'mirror', '--out', fleet.out, '--to', join(TMPDIR, 'fleet.tar')];
    const mirror = start(process.execPath, args, { env: { TMPDIR } });
    await eventually(() => expect(waiting).not.toEqual([]));
    expect(readdirSync(TMPDIR)).toHaveLength(1);
    expect((await mirror.stop('SIGINT')).code).toBe(130);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  /** An index whose one platform has an SBOM, which has a signature. Both are referrers. */
  async function signedFleet(sourceHost) {
    const { fleet, from, to, keda, args } = await mirroredFleet();
    const attach = async (digest, name) => {
      const size = (await run('crane', ['manifest', `${from}/keda@${digest}`])).length;
      const subject = { mediaType: 'application/vnd.oci.image.manifest.v1+json', digest, size };
      return pushImage(`${from}/keda:${name}`, {}, { subject });
    };
    const sbom = await attach(keda, 'sbom');
    const signature = await attach(sbom, 'signature');
    await run('crane', ['index', 'append', '-m', `${from}/keda:1`, '-t', `${from}/keda:all`]);
    const source = from.replace(host, sourceHost);
    fleet.settings({ agent: { image: `${source}/keda:all` }, mirrors: [{ from: source, to }] });
    await fleet.cluster('bare', []).deliver();
    const referrersOf = (digest) => run('crane', ['manifest', `${to}/keda:${digest.replace(':', '-')}`]);
    return { keda, sbom, signature, referrersOf, args: [...args, '--cluster', 'bare'] };
  }

  test.each([
    ['a tag', () => host, ['--no-referrers']],
    ['only the API', () => withReferrersApi(host), []],
  ])('referrers that %s lists follow their image, at any depth', async (_, sourceHost, options) => {
    const { keda, sbom, signature, referrersOf, args } = await signedFleet(await sourceHost());
    const archive = join(tempDir(), 'fleet.tgz');
    await ours([...args, '--to', archive, ...options]);
    await ours(['ocm', 'mirror', archive]);
    expect(await referrersOf(keda)).toContain(sbom);
    expect(await referrersOf(sbom)).toContain(signature);
  });

  test('cosign accepts the copy of an image that it signed', async () => {
    const images = await startImages();
    const { digest } = await images.push('keda:1');
    await images.newKey('release');
    await images.sign(`${images.host}/keda@${digest}`, 'release');
    const fleet = new TestFleet({ agent: { image: `${await withReferrersApi(images.host)}/keda:1` } });
    await fleet.cluster('one', []).deliver();
    await ours(['ocm', 'mirror', '--source', fleet.source, '--out', fleet.out, '--to', `${host}/signed`]);
    const claims = await images.cosign(
      'verify',
      '--insecure-ignore-tlog',
      '--key=release.pub',
      `${host}/signed/keda:1`,
    );
    expect(claims).toContain(digest);
  });

  test('a referrer that cannot be fetched is an error', async () => {
    const hidden = [];
    const { signature, args } = await signedFleet(await withReferrersApi(host, hidden));
    hidden.push(signature);
    expect(await refusal(args)).toContain('cosign cannot list the signatures');
  });

  test('without cosign nothing is copied, unless its signatures are waived', async () => {
    const { to, args } = await mirroredFleet();
    const env = { PATH: tempDir() };
    for (const tool of ['crane', 'git'])
      symlinkSync((await run('sh', ['-c', `command -v ${tool}`])).trim(), join(env.PATH, tool));
    expect(await refusal(args, { env })).toMatch(/needs cosign.*--no-referrers/);
    await expect(imageDigest(`${to}/keda:1`)).rejects.toThrow('UNKNOWN');
    await ours([...args, '--no-referrers'], { env });
    await imageDigest(`${to}/keda:1`);
  });

  test('verify notices that a signed image was replaced', async () => {
    const { from } = await mirroredFleet();
    const keys = keyPair();
    const cwd = writeFiles({
      'keda.yaml': deployment('keda', `${from}/keda:1`),
      'component.yaml': { name: KEDA, version: '1.0.0', manifest: 'keda.yaml' },
    });
    const address = (await ours(['ocm', 'build', '--to', from], { cwd })).trim();
    await ours(['ocm', 'sign', address, '--key', keys.key]);
    await ours(['ocm', 'build', '--to', from], { cwd });
    await pushImage(`${from}/keda:1`);
    await ours(['ocm', 'verify', address, '--key', keys.pub, '--no-images']);
    expect(await refusal(['ocm', 'verify', address, '--key', keys.pub])).toContain('but its descriptor says');
  });
});
