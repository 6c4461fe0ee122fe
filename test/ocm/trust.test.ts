import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeComponent } from '../../src/component/write.js';
import { imageResource } from '../../src/ocm/image-resource.js';
import { moduleDescriptor } from '../../src/ocm/resource-list.js';
import { DEFAULT_NORMALISATION } from '../../src/ocm/signing/normalise.js';
import { readCertificates, readPrivateKey } from '../../src/ocm/signing/pem.js';
import { createSignature, requireSignature } from '../../src/ocm/signing/signature.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { deployment, TestFleet } from '../support/fleet.js';
import { certificates } from './certificates.js';
import { imageOf, keyPair, messagesOf, ours, refusal, writeFiles } from './support.js';

const [ourKeys, otherKeys] = [keyPair(), keyPair()];
const DIGEST = `sha256:${'a'.repeat(64)}`;
const DAY = 24 * 3600 * 1000;
const fileText = (file) => ({ file, text: readFileSync(file, 'utf8') });
const manifestOf = (version) => writeYamlStream([deployment('keda', `a.io/keda:${version}`)]);

function descriptorOf(version) {
  const declared = [{ ...imageResource(`a.io/keda:${version}`), digest: imageResource(`a@${DIGEST}`).digest }];
  return moduleDescriptor({
    component: 'kyma-project.io/module/keda',
    version,
    manifest: manifestOf(version),
    images: [],
    declared,
  });
}

function signed(descriptor, { key, chain } = ourKeys) {
  const signer = {
    name: 'release',
    key: readPrivateKey(fileText(key)),
    chain: chain ? readCertificates(fileText(chain)) : [],
    normalisation: DEFAULT_NORMALISATION,
  };
  return { ...descriptor, signatures: [createSignature(descriptor, signer)] };
}

const trusting = (rule = {}) =>
  new TestFleet({ trust: [{ keys: ['release.pub'], ...rule }] })
    .write('release.pub', ourKeys.publicKey)
    .cluster('prod', ['keda'], { labels: { tier: 'prod' } });

const release = (fleet, version, descriptor, objects = manifestOf(version)) =>
  fleet.module('keda', version, { descriptor, objects });

function edited(edit) {
  const descriptor = signed(descriptorOf('2.0.0'));
  edit(descriptor.component.resources);
  return descriptor;
}

test.each([
  ['no descriptor', () => [{}], 'must be signed'],
  ['no signature', () => [descriptorOf('2.0.0')], 'is not signed'],
  ["a stranger's signature", () => [signed(descriptorOf('2.0.0'), otherKeys)], 'no trusted key made it'],
  ['another manifest', () => [signed(descriptorOf('2.0.0')), manifestOf('6.6.6')], 'is not the signed raw-manifest'],
  ['another digest', () => [edited(([blob]) => (blob.digest.value = 'b'.repeat(64)))], 'changed after it was signed'],
  ['another blob', () => [edited(([blob]) => (blob.access.localReference = DIGEST))], 'but its descriptor says'],
  [
    'another image',
    () => [edited(([, image]) => (image.access.imageReference += `@sha256:${'b'.repeat(64)}`))],
    'but its descriptor says',
  ],
  [
    'another tag',
    () => [edited(([, image]) => (image.access.imageReference = 'a.io/keda:old'))],
    'declares another version',
  ],
  [
    'an image without a digest',
    () => {
      const descriptor = descriptorOf('2.0.0');
      delete descriptor.component.resources[1].digest;
      return [signed(descriptor)];
    },
    'does not cover the content of keda',
  ],
])('a release with %s is refused, and the cluster keeps its last good revision', async (_, make, reason) => {
  const fleet = release(trusting(), '1.0.0', signed(descriptorOf('1.0.0')));
  await fleet.deliver();
  const { revision } = fleet.entry('prod', 'keda');
  expect(
    messagesOf(
      await release(fleet, '2.0.0', ...make())
        .commit()
        .render(),
    ),
  ).toContain(reason);
  expect(fleet.entry('prod', 'keda')).toMatchObject({ revision, intent: 'install' });
  expect(imageOf(fleet, 'prod')).toBe(`a.io/keda:1.0.0@${DIGEST}`);
});

test('a rule holds for the clusters and components that it picks', async () => {
  const fleet = trusting({ selector: { matchLabels: { tier: 'prod' } }, except: ['kyma-project.io/module/own'] });
  release(fleet, '1.0.0', {}).module('own', '1.0.0').cluster('dev', ['keda']);
  fleet.cluster('edge', ['own'], { labels: { tier: 'prod' } });
  expect((await fleet.render()).rendered).toEqual(['dev', 'edge']);
});

test('an unsigned template takes its signature from the repository, even after a CRLF checkout', async () => {
  const fleet = release(trusting(), '1.0.0', descriptorOf('1.0.0'), manifestOf('1.0.0').replaceAll('\n', '\r\n'));
  const ocmRepository = join(fleet.root, 'archive');
  const blobs = [Buffer.from(manifestOf('1.0.0'))];
  await writeComponent({ descriptor: signed(descriptorOf('1.0.0')), blobs }, ocmRepository);
  fleet.settings({ ocmRepository, trust: [{ keys: ['release.pub'] }] });
  expect(messagesOf(await fleet.render())).toContain('is not signed');
  await ours(['vendor', fleet.source]);
  await fleet.deliver();
  expect(imageOf(fleet, 'prod')).toBe(`a.io/keda:1.0.0@${DIGEST}`);
});

test.each([
  [{ components: ['kyma-project.io/module/kedda'] }, 'Did you mean "kyma-project.io/module/keda"?'],
  [{ selector: { matchLabels: { tier: 'prd' } } }, 'picks no cluster'],
])('the mistyped rule %j gets a warning', async (rule, text) => {
  const { warnings } = await release(trusting(rule), '1.0.0', {}).deliver();
  expect(warnings).toEqual([expect.objectContaining({ code: 'idle-trust', message: expect.stringContaining(text) })]);
});

test('a missing or private key fails closed', async () => {
  const fleet = release(trusting(), '1.0.0', signed(descriptorOf('1.0.0')));
  expect(messagesOf(await fleet.remove('release.pub').render())).toMatch(
    /kyma-gitops.yaml:\d+: There is no file release.pub/,
  );
  expect(messagesOf(await fleet.write('release.pub', fileText(ourKeys.key).text).render())).toContain(
    'is a private key',
  );
});

test('a descriptor file is signed in place, once', async () => {
  const file = join(writeFiles({ 'cd.yaml': descriptorOf('1.0.0') }), 'cd.yaml');
  await ours(['ocm', 'sign', file, '--key', ourKeys.key]);
  await ours(['ocm', 'sign', file, '--key', ourKeys.key]);
  expect(await refusal(['ocm', 'sign', file, '--key', otherKeys.key])).toContain('already has another signature');
  await ours(['ocm', 'sign', file, '--key', otherKeys.key, '--signature', 'audit']);
  for (const { pub } of [ourKeys, otherKeys]) await ours(['ocm', 'verify', file, '--key', pub]);
  expect(await refusal(['ocm', 'sign', file, '--key', ourKeys.pub])).toContain('not an RSA private key');
});

describe('certificate chains', () => {
  let root, issue, signer;
  beforeAll(async () => {
    ({ root, issue } = await certificates());
    signer = await issue('release', await issue('intermediate', root, { ca: true }));
  });
  const check = (descriptor, authority = {}) => {
    const roots = readCertificates(fileText(root.chain));
    requireSignature(descriptor, {
      keys: [],
      authorities: [{ roots, subject: 'CN=release,O=Example', at: new Date(), ...authority }],
    });
  };
  const by = (who) => signed(descriptorOf('1.0.0'), who);

  test('only the named signer, under the approved CA, passes', async () => {
    check(by(signer));
    check(by(signer), { subject: 'release' });
    const refused = [
      [await issue('intern', root), 'made by CN=intern,O=Example'],
      [await issue('release', (await certificates()).root), 'does not lead to an approved CA'],
      [await issue('release', await issue('intern', root)), 'does not lead to an approved CA'],
      [await issue('release', root, { usage: 'serverAuth' }), 'is not for code signing'],
    ];
    for (const [who, reason] of refused) expect(() => check(by(who))).toThrow(reason);
  });

  test("a CA's constraints hold", async () => {
    const under = (constraint) => issue('limited', root, { ca: true, constraint });
    const last = await under(',pathlen:0');
    check(by(await issue('release', last)));
    check(by(await issue('release', await issue('team', await under(',pathlen:1'), { ca: true }))));
    const refused = [
      [await issue('team', last, { ca: true }), 'allows a path length of 0, but the chain has 1'],
      [await under('\nnameConstraints=permitted;DNS:example.com'), 'has name constraints'],
      [await under('\npolicyConstraints=critical,requireExplicitPolicy:0'), 'has an unknown critical extension'],
    ];
    for (const [issuer, reason] of refused) {
      const descriptor = by(await issue('release', issuer));
      expect(() => check(descriptor)).toThrow(`CN=limited,O=Example ${reason}`);
    }
  });

  test('a chain that is copied beside another signature proves nothing', () => {
    const [forged, genuine] = [by(otherKeys), by(signer)];
    const value = Buffer.from(forged.signatures[0].signature.value, 'hex').toString('base64');
    const { signature } = genuine.signatures[0];
    signature.value = signature.value.replace(/\n\n[^-]*/, `\n\n${value}\n`);
    expect(() => check(genuine)).toThrow('does not match its own certificate');
  });

  test('render goes by --now, unless expiry is allowed', async () => {
    const authority = { ca: 'root.pem', subject: 'CN=release' };
    const fleet = release(trusting({ keys: undefined, authorities: [authority] }), '1.0.0', by(signer));
    await fleet.write('root.pem', fileText(root.chain).text).deliver();
    const now = new Date(Date.now() + 40 * DAY);
    expect(messagesOf(await fleet.render({ now }))).toContain('expired on');
    await fleet.settings({ trust: [{ authorities: [{ ...authority, allowExpired: true }] }] }).deliver({ now });
  });
});
