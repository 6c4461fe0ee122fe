import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Header } from 'tar';
import { formatImage, parseImage } from '../../src/ocm/image-reference.js';
import { imageResource } from '../../src/ocm/image-resource.js';
import { parseComponentAddress, parseLocation, tagOfVersion } from '../../src/ocm/location.js';
import { parseDescriptor } from '../../src/ocm/read-descriptor.js';
import { moduleDescriptor } from '../../src/ocm/resource-list.js';
import { normalForms } from '../../src/ocm/signing/normalise.js';
import { unpackTarFile } from '../../src/ocm/store/tar-file.js';
import { packFiles, unpackFiles } from '../../src/ocm/tar.js';
import { writeDescriptor } from '../../src/ocm/write-descriptor.js';
import { problemsOf } from '../../src/problem/problem.js';
import { tempDir } from '../support/cleanup.js';
import { images } from './arbitraries.js';

const HEX = '0123456789ab'.padEnd(64, '0');

describe('image references', () => {
  test.each([
    ['r.io/a/mgr:v1.2.3', 'mgr', 'v1.2.3'],
    ['r.io/a/mgr:1.25_x', 'mgr', '0.0.0-1.25-x'],
    ['manager:PR-97', 'manager', '0.0.0-PR-97'],
    [`r.io/a/mgr:1.2.3@sha256:${HEX}`, 'mgr-01234567', '1.2.3+sha256.0123456789ab'],
    [`r.io/a/mgr@sha256:${HEX}`, 'mgr-01234567', '0.0.0+sha256.0123456789ab'],
  ])('%s is the resource %s %s', (image, name, version) => {
    expect(imageResource(image)).toMatchObject({ name, version, access: { imageReference: image } });
  });

  test('valid ones are read, and whatever is read is written back unchanged', () => {
    const noise = fc.string({ unit: fc.constantFrom(...'aA0./:@-_[] \n'), maxLength: 20 });
    fc.assert(
      fc.property(images, noise, (image, text) => {
        expect(formatImage(parseImage(image))).toBe(image);
        for (const other of [text, image + text])
          if (parseImage(other)) expect(formatImage(parseImage(other))).toBe(other);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test.each([
    '',
    'https://a.io/b:1',
    'a.io/B:1',
    'a.io//b',
    'a:1\n',
    '-x',
    'a@sha256:12',
    '../a',
    `${'a-'.repeat(300)}!`,
  ])('%j is none', (text) => expect(parseImage(text)).toBeUndefined());
});

describe('addresses', () => {
  test.each([
    ['r.io/p//a.io/b:1.0.0+x', { repository: 'r.io/p', name: 'a.io/b', version: '1.0.0+x' }],
    ['http://r.io:80//a.io/b:1', { repository: 'http://r.io:80', name: 'a.io/b', version: '1' }],
    ['r.io/component-descriptors/a.io/b:1.0.0.build-x', { repository: 'r.io', name: 'a.io/b', version: '1.0.0+x' }],
    ['dist/all.tgz//a.io/b', { repository: 'dist/all.tgz', name: 'a.io/b' }],
    ['https://r.io/p', { repository: 'https://r.io/p' }],
  ])('%s', (text, parts) => expect(parseComponentAddress(text)).toEqual(parts));

  test('a registry is told from a path, and credentials are not repeated', () => {
    expect(tagOfVersion('1.0.0+abc')).toBe('1.0.0.build-abc');
    expect(parseLocation('oci://r.io/p/')).toEqual({ registry: 'r.io/p', plainHttp: false });
    for (const path of ['./r.io', 'ctf', 'all.tar', '/tmp/a', '../a']) expect(parseLocation(path)).toEqual({ path });
    for (const address of ['https://me:hunter2@r.io/p', 'me:hunter2@r.io/p']) {
      expect(() => parseLocation(address)).toThrow(/^A registry address takes no credentials\. [^@]*$/);
    }
  });
});

test('a damaged descriptor is refused with a position, or else can be normalised and written', () => {
  const sound = moduleDescriptor({ component: 'a.io/b', version: '1.0.0', manifest: '', images: ['a.io/b:1'] });
  sound.component.labels = [{ name: 'a', value: 1, signing: true }];
  sound.component.creationTime = '2026-01-01T00:00:00Z';
  const v3 = JSON.parse(writeDescriptor(sound, Buffer.from('{"apiVersion": ""}')).toString());
  const slots = (parent) =>
    Object.keys(parent).flatMap((key) => [
      [parent, key],
      ...(parent[key] && typeof parent[key] === 'object' ? slots(parent[key]) : []),
    ]);
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, null, [null], '{"name":"a","labels":[1]}'),
  );
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.constantFrom(sound, v3), fc.nat(), junk, (original, index, value) => {
      const copy = JSON.parse(JSON.stringify(original));
      const [parent, key] = slots(copy)[index % slots(copy).length];
      parent[key] = value;
      try {
        const descriptor = parseDescriptor('cd.json', Buffer.from(JSON.stringify(copy)));
        for (const version of ['v1', 'v2', 'v3']) normalForms(descriptor, `jsonNormalisation/${version}`);
        writeDescriptor(descriptor);
        outcomes.add('read');
      } catch (error) {
        expect(problemsOf(error)[0].position.file).toBe('cd.json');
        outcomes.add('refused');
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(outcomes.size).toBe(2);
});

describe('archives', () => {
  function tarOf(fields) {
    const block = Buffer.alloc(512);
    new Header({ type: 'File', size: 0, mode: 0o644, mtime: new Date(0), ...fields }).encode(block);
    return Buffer.concat([block, Buffer.alloc(1024)]);
  }

  async function unpackOnDisk(content) {
    const [parent, file] = [tempDir(), join(tempDir(), 'archive.tar')];
    writeFileSync(file, content);
    const folder = join(parent, 'inner');
    mkdirSync(folder);
    try {
      await unpackTarFile(file, folder);
    } finally {
      expect(readdirSync(parent)).toEqual(['inner']);
    }
  }

  test('any files survive, in any order', () => {
    const name = fc.stringMatching(/^[a-zé ]{1,150}(\/[a-z]{1,150})?$/, { size: 'max' });
    fc.assert(
      fc.property(fc.dictionary(name, fc.uint8Array({ maxLength: 1100, size: 'max' }), { minKeys: 1 }), (byName) => {
        const entries = Object.entries(byName).map(([path, bytes]) => [path, Buffer.from(bytes)]);
        const tar = packFiles(new Map(entries));
        expect(packFiles(new Map(entries.toReversed())).equals(tar)).toBe(true);
        const hex = (files) => [...files].map(([path, content]) => `${path} ${content.toString('hex')}`).sort();
        expect(hex(unpackFiles(gzipSync(tar), 'blob', 'plain'))).toEqual(hex(entries));
      }),
      { seed: 1 },
    );
  });

  test.each([
    [{ path: '../escaped' }, 'leads outside'],
    [{ path: 'a/../../escaped' }, 'leads outside'],
    [{ path: '/escaped' }, 'leads outside'],
    [{ path: 'a', type: 'SymbolicLink', linkpath: '..' }, 'is a link'],
    [{ path: 'a', type: 'Link', linkpath: '../b' }, 'is a link'],
  ])('%j is refused', async (fields, reason) => {
    expect(() => unpackFiles(tarOf(fields), 'blob', 'plain')).toThrow(reason);
    await expect(unpackOnDisk(tarOf(fields))).rejects.toThrow(reason);
  });

  test('one that grows without bound is refused', async () => {
    const zeros = gzipSync(Buffer.alloc(2 ** 24));
    const bomb = Buffer.concat([gzipSync(tarOf({ path: 'a', size: 2 ** 32 })), ...Array(8).fill(zeros)]);
    expect(() => unpackFiles(bomb, 'blob', 'plain')).toThrow('grows past 64 MiB');
    await expect(unpackOnDisk(bomb)).rejects.toThrow('grows to more than 20 times');
  });

  test('one that is cut short is refused', async () => {
    const tar = packFiles(new Map(['a', 'b'].map((name) => [name, Buffer.alloc(1024, name)])));
    for (const length of [700, 1536])
      expect(() => unpackFiles(tar.subarray(0, length), 'blob', 'plain')).toThrow('cannot be unpacked');
    await expect(unpackOnDisk(tar.subarray(0, 700))).rejects.toThrow('cannot be unpacked');
    await expect(unpackOnDisk(gzipSync(tar).subarray(0, 60))).rejects.toThrow('cannot be unpacked');
    await expect(unpackOnDisk('no archive')).rejects.toThrow('cannot be unpacked');
  });
});
