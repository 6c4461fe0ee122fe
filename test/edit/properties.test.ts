import fc from 'fast-check';
import { Document, isCollection, isMap, isSeq, parse, parseDocument, visit } from 'yaml';
import { editBytes } from '../../src/edit/edit-text.js';
import { decodeText } from '../../src/yaml/decode.js';

const scalar = fc.constantFrom('a', 'two words', 'x: #, ]', 'é', '1.10', 'line\nline\n', '', 7, true, null);
const key = fc.constantFrom('a', 'b', 'c', 'some key');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  map: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
}));
const data = fc.record({ a: value, b: value }, { noNullPrototype: true });

/** The data as somebody might have saved it. */
function save(content, pick) {
  const isJson = pick(0, 3) === 0;
  const document = new Document(content, { aliasDuplicateObjects: false });
  let comments = 0;
  visit(document, (_, node, path) => {
    if (isCollection(node) && path.length > 1) node.flow = pick(0, 3) === 0;
    if (isMap(node)) for (const { key } of node.items) if (pick(0, 3) === 0) key.commentBefore = ` note ${comments++}`;
    if (isSeq(node)) for (const item of node.items) if (pick(0, 3) === 0) item.commentBefore = ` note ${comments++}`;
    if (isCollection(node) && node.items.length > 0 && pick(0, 5) === 0) node.comment = ` note ${comments++}`;
  });
  const layout = { indent: pick(2, 4), indentSeq: pick(0, 1) === 1, lineWidth: 20 * pick(0, 4) };
  const text = isJson
    ? JSON.stringify(content, null, [0, 2, '\t'][pick(0, 2)])
    : document.toString({ ...layout, flowCollectionPadding: pick(0, 1) === 1, trailingComma: pick(0, 1) === 1 });
  return { isJson, text: ['', '\ufeff'][pick(0, 1)] + text.replaceAll('\n', ['\n', '\r\n'][pick(0, 1)]) };
}

/** Random edits, and the data that they should give. */
function change(content, path, edits, g, mayRemove) {
  const pick = (min, max) => g(fc.integer, { min, max });
  const record = (action, at, newValue) => (edits.push({ action, path: at, value: newValue }), newValue);
  if (typeof content !== 'object' || content === null) {
    return pick(0, 3) === 0
      ? record(
          'set',
          path,
          g(() => value),
        )
      : content;
  }
  const items = Object.entries(content).flatMap(([name, item]) => {
    const at = [...path, Array.isArray(content) ? Number(name) : name];
    if (mayRemove && pick(0, 3) === 0) return record('remove', at, []);
    return [[name, change(item, at, edits, g, mayRemove)]];
  });
  if (pick(0, 2) === 0) {
    const added = g(() => value);
    items.push([
      'new',
      Array.isArray(content) ? record('append', path, added) : record('set', [...path, 'new'], added),
    ]);
  }
  return Array.isArray(content) ? items.map(([, item]) => item) : Object.fromEntries(items);
}

function apply(text, edits) {
  const source = decodeText('a.yaml', Buffer.from(text));
  const placed = edits.map(({ path, ...edit }) => ({ ...edit, at: { source, document: 0, path } }));
  return editBytes(Buffer.from(text), placed).toString();
}

function forAllEdits(mayRemove, check) {
  const property = fc.property(data, fc.gen(), (content, g) => {
    const { text, isJson } = save(content, (min, max) => g(fc.integer, { min, max }));
    const edits = [];
    const wanted = change(content, [], edits, g, mayRemove);
    // The library misplaces some comments.
    fc.pre(edits.length > 0 && parseDocument(text.replace('\ufeff', '')).errors.length === 0);
    try {
      check({ text, isJson, wanted, edits, edited: apply(text, edits) });
    } catch (error) {
      throw new Error(`${text}\n${JSON.stringify(edits)}\n${error.message}`, { cause: error });
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1500 });
}

test('any edits give the wanted data, and keep the format, the line ends and the byte order mark', () => {
  forAllEdits(true, ({ text, isJson, wanted, edited }) => {
    const { text: plain } = decodeText('a.yaml', Buffer.from(edited));
    expect((isJson ? JSON.parse : parse)(plain)).toEqual(wanted);
    expect(edited.startsWith('\ufeff')).toBe(text.startsWith('\ufeff'));
    expect(edited).not.toMatch(text.includes('\r') ? /(?<!\r)\n/ : /\r/);
  });
});

test('edits that remove nothing keep every comment, and those that only add keep every byte', () => {
  forAllEdits(false, ({ text, edits, edited }) => {
    expect(edited.match(/# note \d+/g)).toEqual(text.match(/# note \d+/g));
    if (edits.some(({ action, path }) => action === 'set' && path.at(-1) !== 'new')) return;
    // An empty collection's brackets give way to its first item.
    const kept = [...text.replace(/\s*(?:\[\]|\{\})/g, '')];
    expect([...edited].reduce((found, character) => found + Number(character === kept[found]), 0)).toBe(kept.length);
  });
});
