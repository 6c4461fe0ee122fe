/* global document, history, location, IntersectionObserver, Option */

// Rows are added as the reader scrolls: a large fleet has too many cells to lay out at once.
const ROWS_AT_A_TIME = 100;
const MOST_VERSIONS_NAMED = 3;

const find = (selector) => document.querySelector(selector);
const { madeAt, healths, clusters } = JSON.parse(find('#data').textContent);
const filters = find('#filters').elements;
const FILTER_NAMES = ['q', 'module', 'version', 'health'];

const byNumbers = new Intl.Collator('en', { numeric: true }).compare;
const distinct = (values) => [...new Set(values)].filter(Boolean).sort(byNumbers);
const number = (amount) => amount.toLocaleString('en');
const moduleNames = distinct(clusters.flatMap(({ modules }) => modules.map(({ name }) => name)));

let columns = [];
let matching = [];

// Strings become text nodes, so nothing that a cluster reported is read as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function countBy(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function searchTextOf(cluster) {
  const ofModule = ({ name, wanted, rendered, applied, message, hold, blockers }) =>
    [name, wanted, rendered, applied, message, hold?.kind, hold?.message, blockers?.named].join(' ');
  const { name, context, message, notice, modules } = cluster;
  return (cluster.searchText ??= [name, context, message, notice, ...modules.map(ofModule)].join(' ').toLowerCase());
}

const moduleOf = (cluster, module) => cluster.modules.find(({ name }) => name === module);

/** With a module chosen, only that module counts. */
const healthOf = (cluster) => (filters.module.value ? moduleOf(cluster, filters.module.value) : cluster).health;

function passesAllButHealth(cluster) {
  const { q, module, version } = filters;
  const isChosen = (one) => one.name === module.value && (!version.value || one.version === version.value);
  const words = q.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (
    (!module.value || cluster.modules.some(isChosen)) && words.every((word) => searchTextOf(cluster).includes(word))
  );
}

function update() {
  const { module, health } = filters;
  const candidates = clusters.filter(passesAllButHealth);
  const rank = (cluster) => healths.indexOf(healthOf(cluster));
  matching = candidates.filter((one) => !health.value || healthOf(one) === health.value);
  matching.sort((a, b) => rank(a) - rank(b) || byNumbers(a.name, b.name));
  columns = module.value ? [module.value] : moduleNames;

  showHealthButtons(countBy(candidates.map(healthOf)));
  find('#shown').textContent = `${number(matching.length)} of ${number(clusters.length)} clusters`;
  const titles = ['Cluster', 'Status'].map((title) => element('th', { scope: 'col' }, title));
  find('thead').replaceChildren(element('tr', {}, ...titles, ...columns.map(columnHead)));
  find('tbody').replaceChildren();
  find('main').scrollTop = 0;
  addRows();

  const chosen = FILTER_NAMES.map((name) => [name, filters[name].value]).filter(([, value]) => value);
  history.replaceState(null, '', `#${new URLSearchParams(chosen)}`);
}

function showHealthButtons(counts) {
  for (const button of find('#healths').children) {
    const { health } = button.dataset;
    const isPressed = filters.health.value === health;
    button.textContent = `${number(counts.get(health) ?? 0)} ${health}`;
    button.hidden = !counts.has(health) && !isPressed;
    button.ariaPressed = isPressed;
  }
}

function columnHead(module) {
  const counts = [...countBy(matching.map((cluster) => moduleOf(cluster, module)?.version).filter(Boolean))];
  counts.sort(([, a], [, b]) => b - a);
  const lines = counts.slice(0, MOST_VERSIONS_NAMED).map(([version, count]) => `${version} on ${number(count)}`);
  if (counts.length > lines.length) lines.push(`and ${counts.length - lines.length} more`);
  return element('th', { scope: 'col' }, module, ...lines.map((line) => element('small', {}, line)));
}

function addRows() {
  const body = find('tbody');
  body.append(...matching.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(row));
  find('#more').hidden = body.rows.length === matching.length;
}

function row(cluster) {
  const node = element(
    'tr',
    {},
    element('th', { scope: 'row' }, element('button', { type: 'button' }, cluster.name)),
    element('td', { 'data-health': cluster.health }, element('b', {}, cluster.health)),
    ...columns.map((name) => cell(moduleOf(cluster, name), cluster)),
  );
  node.addEventListener('click', () => showDetails(cluster));
  return node;
}

function cell(module, { contact }) {
  if (!module) return element('td', {});
  const { health, version, wanted, hold, blockers, message } = module;
  const versions = `${version ?? '?'}${wanted && wanted !== version ? ` → ${wanted}` : ''}`;
  const cause = blockers ? ` by ${number(blockers.count)}` : /waiting|held/.test(health) ? `: ${hold.kind}` : '';
  const note = contact === 'live' && health !== 'ready' && element('b', {}, ` ${health}${cause}`);
  const attributes = { 'data-health': health, title: message ?? hold?.message ?? '' };
  return element('td', attributes, health !== 'unmanaged' && versions, note);
}

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return element('dl', {}, ...known.flatMap(([term, value]) => [element('dt', {}, term), element('dd', {}, value)]));
}

function showDetails({ name, health, context, observedAt, heartbeat, message, notice, modules }) {
  const worstFirst = (a, b) => healths.indexOf(a.health) - healths.indexOf(b.health);
  find('#title').replaceChildren(`${name} `, element('b', { 'data-health': health }, health));
  find('#details').replaceChildren(
    facts({ Context: context, Observed: observedAt, Heartbeat: heartbeat, Message: message, Notice: notice }),
    ...modules.toSorted(worstFirst).flatMap((module) => [
      element('h3', {}, `${module.name} `, element('b', { 'data-health': module.health }, module.health)),
      facts({
        Wanted: module.wanted,
        Rendered: module.rendered,
        Applied: module.applied,
        'Healthy since': module.healthySince,
        Hold: module.hold?.message ?? module.hold?.kind,
        Blockers: module.blockers?.named.join('\n'),
        Message: module.message,
      }),
    ]),
  );
  find('dialog').showModal();
}

function offerVersions() {
  const { module, version } = filters;
  const versions = distinct(clusters.map((cluster) => moduleOf(cluster, module.value)?.version));
  version.replaceChildren(version.options[0], ...versions.map((one) => new Option(one)));
  version.disabled = !module.value;
}

function healthButton(health) {
  const button = element('button', { type: 'button', 'data-health': health });
  button.addEventListener('click', () => {
    filters.health.value = filters.health.value === health ? '' : health;
    update();
  });
  return button;
}

function start() {
  const [oldest] = clusters.flatMap(({ observedAt }) => observedAt ?? []).sort();
  find('#made').textContent = `Made at ${madeAt}${oldest ? `. Oldest report: ${oldest}` : ''}`;
  find('#healths').append(...healths.map(healthButton));
  filters.module.append(...moduleNames.map((name) => new Option(name)));

  const linked = new URLSearchParams(location.hash.slice(1));
  for (const name of FILTER_NAMES) {
    filters[name].value = linked.get(name) ?? '';
    if (name === 'module') offerVersions();
  }
  filters.module.addEventListener('input', offerVersions);
  find('#filters').addEventListener('input', update);
  find('#filters').addEventListener('submit', (event) => event.preventDefault());
  find('#more').addEventListener('click', addRows);
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && addRows()).observe(find('#more'));
  update();
}

start();
