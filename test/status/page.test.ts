import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { statusPage } from '../../src/status/page.js';
import { onCleanUp, tempDir } from '../support/cleanup.js';
import { describeWith } from '../support/optional.js';
import { findTool } from '../support/tools.js';

const NOW = '2027-01-05T10:00:00Z';
const MARKUP = '</script><img src=x onerror="document.title=1"><!-- script --> $& <b>';

const ready = (name, version) => {
  const revision = `${version}-0a1b2c3d`;
  return {
    name,
    wanted: version,
    rendered: revision,
    applied: revision,
    state: 'Ready',
    healthy: true,
    healthySince: NOW,
  };
};

function clusterNumber(index) {
  const hold = { kind: 'wave', message: 'keda 1.1.0 waits until a fresh snapshot shows wave canary Ready.' };
  const keda = index < 500 ? ready('keda', '1.1.0') : { ...ready('keda', '1.0.0'), wanted: '1.1.0', hold };
  const others = ['api-gateway', 'istio', 'nats', 'serverless', 'telemetry'].map((name) => ready(name, '2.4.0'));
  const cluster = { name: `shop-${index}`, contact: 'live', observedAt: NOW, modules: [keda, ...others] };
  const blockers = { count: 2, named: ['Function team-a/checkout', 'Function team-b/mail'] };
  if (index === 17) Object.assign(keda, { state: 'Error', healthy: false, message: MARKUP });
  if (index === 4321) Object.assign(others[3], { wanted: 'removed', state: 'Deleting', healthy: false, blockers });
  if (index % 1000 === 999) cluster.contact = 'stale';
  if (index % 2000 === 1500) {
    cluster.contact = 'unreachable';
    cluster.modules = cluster.modules.map(({ name, wanted, rendered }) => ({ name, wanted, rendered, healthy: false }));
  }
  return cluster;
}

describeWith('chromium')('the page of 5,000 clusters', () => {
  const file = join(tempDir(), 'fleet.html');
  const url = pathToFileURL(file).href;
  let browser;
  let page;
  let incidents;

  const names = () => page.locator('tbody th').allTextContents();
  const shown = () => page.locator('output').textContent();
  const healths = () => page.getByRole('group').getByRole('button').allTextContents();

  beforeAll(async () => {
    const clusters = Array.from({ length: 5000 }, (_, index) => clusterNumber(index));
    writeFileSync(file, statusPage(clusters, new Date(NOW)));
    // No name resolves, so the browser's own services stay quiet too.
    browser = await chromium.launch({
      executablePath: findTool('chromium'),
      args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
    });
    onCleanUp(() => browser.close());
  });

  beforeEach(async () => {
    incidents = [];
    page = await browser.newPage();
    page.on('console', (message) => incidents.push(message.text()));
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('request', (request) => request.url().startsWith(url) || incidents.push(request.url()));
    await page.goto(url);
  });

  afterEach(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });

  test('counts clusters and versions, with the worst first', async () => {
    expect(await healths()).toEqual([
      '1 failing',
      '2 unreachable',
      '5 stale',
      '1 blocked',
      '4,492 waiting',
      '499 ready',
    ]);
    expect((await names()).slice(0, 4)).toEqual(['shop-17', 'shop-1500', 'shop-3500', 'shop-999']);
    const keda = page.locator('thead th', { hasText: 'keda' }).locator('small');
    expect(await keda.allTextContents()).toEqual(['1.0.0 on 4,498', '1.1.0 on 500']);
  });

  test('adds rows as the reader scrolls', async () => {
    expect(await names()).toHaveLength(100);
    await page.locator('#more').scrollIntoViewIfNeeded();
    await page.locator('tbody tr').nth(199).waitFor();
  });

  test('filters by module, version and status, and keeps that in the address', async () => {
    await page.getByLabel('Module').selectOption('keda');
    await page.getByLabel('Applied version').selectOption('1.1.0');
    expect(await healths()).toEqual(['1 failing', '499 ready']);
    await page.getByRole('button', { name: '499 ready' }).click();
    await page.reload();
    expect(await shown()).toBe('499 of 5,000 clusters');
    expect(await page.locator('tbody tr').first().locator('td').allTextContents()).toEqual(['ready', '1.1.0']);
  });

  test('finds a blocker, and shows holds and blockers in full', async () => {
    await page.getByLabel('Search').fill('Team-B/mail');
    expect(await names()).toEqual(['shop-4321']);
    const cells = await page.locator('tbody td').allTextContents();
    expect(cells).toEqual(expect.arrayContaining(['1.0.0 → 1.1.0 waiting: wave', '2.4.0 → removed blocked by 2']));
    await page.getByRole('button', { name: 'shop-4321' }).press('Enter');
    expect(await page.getByRole('dialog').innerText()).toMatch(/Function team-a\/checkout[^]*shows wave canary Ready/);
  });

  test("shows a cluster's message as text", async () => {
    await page.getByRole('button', { name: 'shop-17', exact: true }).click();
    expect(await page.getByRole('dialog').innerText()).toContain(MARKUP);
    expect(await page.locator('img').count()).toBe(0);
  });
});
