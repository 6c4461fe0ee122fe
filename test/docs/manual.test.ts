import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SettingsDocument } from '../../src/model/settings/settings.js';
import { PROJECT } from '../support/fleet.js';

const read = (page) => readFileSync(join(PROJECT, page), 'utf8');
const pages = readdirSync(join(PROJECT, 'docs'), { recursive: true })
  .filter((path) => path.endsWith('.md'))
  .map((path) => `docs/${path}`);
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^-\w ]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link leads to a page and a heading that exist', () => {
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(PROJECT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('the settings page names every key', () => {
  const page = read('docs/reference/settings.md');
  expect(Object.keys(SettingsDocument.properties).filter((key) => !new RegExp(`\`${key}[\`.]`).test(page))).toEqual([]);
});
