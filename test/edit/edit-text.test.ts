import { editBytes } from '../../src/edit/edit-text.js';
import { decodeText } from '../../src/yaml/decode.js';

const at = (path) => path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
const set = (path, value, document = 0) => ({ action: 'set', path: at(path), value, document });
const append = (path, value, document = 0) => ({ action: 'append', path: at(path), value, document });
const remove = (path, document = 0) => ({ action: 'remove', path: at(path), document });

function edit(text, ...edits) {
  const source = decodeText('a.yaml', Buffer.from(text));
  const placed = edits.map(({ path, document, ...rest }) => ({ ...rest, at: { source, document, path } }));
  return editBytes(Buffer.from(text), placed).toString();
}

const b = { name: 'b' };

test.each([
  ['m:\n  - name: a # why\n  # later\nz: 1\n', 'm:\n  - name: a # why\n  - name: b\n  # later\nz: 1\n'],
  ['m:\n- name: a', 'm:\n- name: a\n- name: b'],
  ['m:\n  - { name: a }\n', 'm:\n  - { name: a }\n  - { name: b }\n'],
  ['m: [] # none\nz: 1\n', 'm: # none\n  - name: b\nz: 1\n'],
  ['m: # none\n\nz: 1\n', 'm: # none\n  - name: b\n\nz: 1\n'],
  ['m: ~\n', 'm:\n  - name: b\n'],
  ['z:\n    w: 1\n', 'z:\n    w: 1\nm:\n    - name: b\n'],
  ['z:\n- 1\n', 'z:\n- 1\nm:\n- name: b\n'],
  ['z: |\n  text\n# end\n', 'z: |\n  text\nm:\n  - name: b\n# end\n'],
  ['m: [{name: a}]\n', 'm: [{name: a}, { name: b }]\n'],
  ['m: [\n  {name: a} # why\n]\n', 'm: [\n  {name: a}, # why\n  { name: b }\n]\n'],
  ['m: [\n  {name: a},\n]\n', 'm: [\n  {name: a},\n  { name: b },\n]\n'],
  ['{"m":[]}', '{"m":[{ "name": "b" }]}'],
  ['{"m": null}', '{"m": [{ "name": "b" }]}'],
  [
    '{\n\t"m": [\n\t\t{\n\t\t\t"name": "a"\n\t\t}\n\t]\n}\n',
    '{\n\t"m": [\n\t\t{\n\t\t\t"name": "a"\n\t\t},\n\t\t{\n\t\t\t"name": "b"\n\t\t}\n\t]\n}\n',
  ],
  ['\ufeff# é\r\nm:\r\n  - name: a\nz: 1\r\n', '\ufeff# é\r\nm:\r\n  - name: a\n  - name: b\r\nz: 1\r\n'],
])('appends to %j', (before, after) => expect(edit(before, append('m', b))).toBe(after));

test.each([
  ['m:\n  # first\n  - a: 1 # its own\n    b: 2\n\n  # second\n  - c\n', 'm:\n  # first\n\n  # second\n  - c\n'],
  ['m: # list\n  - a\n  # end\nz: 1\n', 'm: [] # list\n  # end\nz: 1\n'],
  ['m: &list\n- a', 'm: &list []'],
  ['m: [a, b]\n', 'm: [b]\n'],
  ['m: [ a ]\n', 'm: []\n'],
  ['m: [a, # stays\n  b]\n', 'm: [ # stays\n  b]\n'],
  ['m:\n  - &one a\n  - b\n', 'm:\n  - b\n'],
  ['x: &one a\nm:\n  - *one\n  - b\n', 'x: &one a\nm:\n  - b\n'],
])('removes the first item of %j', (before, after) => expect(edit(before, remove('m.0'))).toBe(after));

test.each([
  ['v: "1.0.0" # why\n', [set('v', '1.1.0')], 'v: "1.1.0" # why\n'],
  ['v: a\n', [set('v', '1.10')], 'v: "1.10"\n'],
  ['v: a\n', [set('v', 'no')], 'v: "no"\n'],
  ['v: a\n', [set('v', 'x\n# y: z')], 'v: "x\\n# y: z"\n'],
  ['v: # why\nz: 1\n', [set('v', false)], 'v: false # why\nz: 1\n'],
  ['v: >\n  long\nz: 1\n', [set('v', 'a')], 'v: a\nz: 1\n'],
  ['z: 1\n', [set('a.b', 1), set('a.c', [])], 'z: 1\na:\n  b: 1\n  c: []\n'],
  ['- a: 1\n  b: 2\n', [remove('0.a')], '- b: 2\n'],
  ['- a: 1\n  # why\n  b: 2\n', [remove('0.a')], '- \n  # why\n  b: 2\n'],
  ['m:\n- a: 1\n', [append('m', b), set('m.0.c', 2)], 'm:\n- a: 1\n  c: 2\n- name: b\n'],
  ['{\n  "a": 1,\n  "b": 2\n}\n', [remove('b')], '{\n  "a": 1\n}\n'],
  ['a: 1\n---\n---\n# two\na: 1\n...\n', [set('a', 2, 2)], 'a: 1\n---\n---\n# two\na: 2\n...\n'],
  ['a: &x {k: 1}\nb:\n  <<: *x\n', [set('b.k', 2)], 'a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n'],
  ['a: &x [1]\nb: *x\n', [append('a', 2), append('b', 2)], 'a: &x [1, 2]\nb: *x\n'],
])('edits %j', (before, edits, after) => expect(edit(before, ...edits)).toBe(after));

test.each([
  ['a: &x [1]\nb: *x\n', append('a', 2)],
  ['a: &x [1]\nb: *x\n', append('b', 2)],
  ['a: [&x 1]\nb: *x\n', remove('a.0')],
  ['a: &x {m: [1]}\nb: {<<: *x}\n', append('b.m', 2)],
  ['a: &x {k: 1}\nb: {k: 1, <<: *x}\n', set('b.k', 2)],
])('refuses where anchors make an edit ambiguous: %j', (before, change) => {
  expect(() => edit(before, change)).toThrow(
    /^a.yaml:\d:\d+: This file shares values through anchors \(\*x on line 2\)/,
  );
});

test('refuses a file that changed since it was read', () => {
  const at = { source: { file: 'a.yaml', text: 'a: 1\n' }, document: 0, path: ['a'] };
  expect(() => editBytes(Buffer.from('a: 2\n'), [{ action: 'set', at, value: 3 }])).toThrow('changed while');
});
