import type { Exception } from '../model/exceptions.js';
import { fail, type Position, problemsOf } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import { textAt } from '../record/fields.js';
import { isCrd, type KubeObject } from '../record/object.js';
import { readText, resolveLink, type Tree } from '../source/tree.js';
import { type ToolResult, tryTool } from '../tool/run.js';
import { locate } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import { escapeUnprintable, splitYamlStream } from '../yaml/write.js';
import { withFilesOnDisk } from './folder.js';
import { type ObjectDocument, readObjects } from './objects.js';
import { SecretMask } from './secrets.js';

const MOST_SECONDS = 120;
const MARK = 'kyma-gitops/patch-';
const MARKED = new RegExp(`^ {4}${MARK}(\\d+): `, 'gm');
const LOCAL_CONFIG = 'config.kubernetes.io/local-config';
// A mark merges no list, and loading the schema of all Kubernetes would be most of kustomize's work.
const WITHOUT_SCHEMA = { openapi: { path: 'no-schema.json' } };

/** As kustomize takes it. */
type Instruction = Pick<Exception<'patches'>['rule'], 'target' | 'options'> & { text: string };

interface LoadedPatch extends Instruction, Pick<Exception, 'origin'> {
  values: unknown[];
}

/**
 * Applies patches with kustomize. An object that they leave alone is returned as it came.
 * `what` names the module and version in errors.
 */
export async function applyPatches(
  documents: readonly ObjectDocument[],
  exceptions: readonly Exception<'patches'>[],
  tree: Tree,
  what: string,
): Promise<ObjectDocument[]> {
  const patches = exceptions.map((exception) => loadPatch(exception, tree));
  const empty = patches.find(({ values }) => values.flat().length === 0);
  if (empty) fail('idle-patch', 'This patch is empty. Write it, or remove the entry.', locate(empty.origin));
  // CRDs are most of a module's text, and kustomize changes one only if a patch selects it.
  const sparesCrds = !patches.some(maySelectCrd);
  const isSpared = ({ object }: ObjectDocument): boolean => sparesCrds && isCrd(object);
  const distinct = new Map(documents.filter((one) => !isSpared(one)).map((one) => [canonicalJson(one.object), one]));
  const input = escapeUnprintable([...distinct.keys()].join('\n---\n'));
  const originals = [...distinct.values()].filter(isShipped);
  const [first] = patches;
  if (!first) return [...documents];

  // Kustomize is silent on a target that matches nothing, and rewrites every object. So a second run only marks each
  // target: it shows what was matched, and how an object looks that was rewritten and no more.
  const marks = patches.flatMap(({ target }, index) => (target ? [{ target, text: markOf(index) }] : []));
  const build = (instructions: Instruction[], fields?: object): Promise<ToolResult> =>
    kustomize(input, instructions, locate(first.origin), fields);
  const [probe, result] = await Promise.all([build(marks, WITHOUT_SCHEMA), build(patches)]);
  if (!probe.ok || !result.ok) return explainFailure(patches, originals, build, what);

  const probed = splitYamlStream(probe.stdout.toString());
  const matched = probed.map((text) => [...text.matchAll(MARKED)].map(([, index]) => Number(index)));
  const idle = patches.find(({ target }, index) => target && !matched.some((indexes) => indexes.includes(index)));
  if (idle) {
    const remedy = 'Correct the target, or limit the patch with "versions". For the module CR, use moduleCRs.';
    fail('idle-patch', `This target matches no object of ${what}. ${remedy}`, locate(idle.origin, 'target'));
  }

  const untouched = new Map(probed.map((text, index) => [text, originals[index]]));
  const blame = ({ kind, metadata: { name } }: KubeObject): LoadedPatch => {
    const index = originals.findIndex(({ object }) => object.kind === kind && object.metadata.name === name);
    const names = ({ target, values }: LoadedPatch): boolean =>
      !target && values.some((value) => textAt(value, 'kind') === kind && textAt(value, 'metadata', 'name') === name);
    return patches.findLast((patch, place) => matched[index]?.includes(place) || names(patch)) ?? first;
  };
  const patched = [
    ...documents.filter(isSpared).filter(isShipped),
    ...splitYamlStream(result.stdout.toString()).flatMap(
      (text) =>
        untouched.get(text) ?? readPatched(text, first).map((object) => ({ object, origin: blame(object).origin })),
    ),
  ];
  if (patched.length > 0) return patched;
  return fail(
    'empty-manifest',
    `The patches delete every object of ${what}. Disable the module instead.`,
    locate(first.origin),
  );
}

function loadPatch(
  { rule: { patch, path = '', target, options }, origin }: Exception<'patches'>,
  tree: Tree,
): LoadedPatch {
  const position = (): Position => locate(origin, 'path');
  const source =
    patch === undefined
      ? (readText(tree, resolveLink(tree, origin.source.file, path, position)) ??
        fail('no-patch', `There is no file ${path}. Add it, or correct the path.`, position()))
      : { file: origin.source.file, text: typeof patch === 'string' ? patch : escapeUnprintable(canonicalJson(patch)) };
  try {
    return { text: source.text, values: readYaml(source).map(({ value }) => value), target, options, origin };
  } catch (error) {
    const [problem] = problemsOf(error);
    if (patch === undefined || !problem) throw error;
    return fail(
      problem.code,
      `In line ${problem.position?.line} of this patch: ${problem.message}`,
      locate(origin, 'patch'),
    );
  }
}

function maySelectCrd({ target, values }: LoadedPatch): boolean {
  const kinds = target ? [target.kind] : values.map((value) => textAt(value, 'kind'));
  return kinds.some((kind) => kind?.endsWith('List') || mayMatch(kind, 'CustomResourceDefinition'));
}

function mayMatch(pattern: string | undefined, kind: string): boolean {
  return pattern === kind || !/^\w+$/.test(pattern ?? '');
}

function isShipped({ object }: ObjectDocument): boolean {
  return (object.metadata.annotations?.[LOCAL_CONFIG] ?? 'false') === 'false';
}

// Not a JSON patch: after one, kustomize also rewrites the objects that refer to its target.
function markOf(index: number): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Any',
    metadata: { name: 'any', annotations: { [MARK + index]: 'x' } },
  });
}

function kustomize(input: string, instructions: Instruction[], position: Position, fields = {}): Promise<ToolResult> {
  // In files, since kustomize quotes an inline patch in its errors.
  const patches = instructions.map(({ target, options }, index) => ({ path: `patch-${index}.yaml`, target, options }));
  const kustomization = { resources: ['objects.yaml'], sortOptions: { order: 'fifo' }, patches, ...fields };
  const files = new Map([
    ['objects.yaml', Buffer.from(input)],
    [WITHOUT_SCHEMA.openapi.path, Buffer.from('{}')],
    ['kustomization.yaml', Buffer.from(JSON.stringify(kustomization))],
    ...instructions.map(({ text }, index) => [`patch-${index}.yaml`, Buffer.from(text)] as const),
  ]);
  return withFilesOnDisk(files, (cwd) =>
    tryTool('kustomize', ['build', '.'], { cwd, timeoutSeconds: MOST_SECONDS, position }),
  );
}

function readPatched(text: string, { origin }: LoadedPatch): KubeObject[] {
  try {
    return readObjects({ file: 'patched', text }).map(({ object }) => object);
  } catch (error) {
    const faults = problemsOf(error).map(({ message }) => message);
    return fail('invalid-patch', `The patches leave an invalid object. ${faults.join(' ')}`, locate(origin));
  }
}

/** Kustomize does not tell which patch it failed on, so this adds one after the other. */
async function explainFailure(
  patches: LoadedPatch[],
  originals: ObjectDocument[],
  build: (instructions: Instruction[]) => Promise<ToolResult>,
  what: string,
): Promise<never> {
  const mask = new SecretMask();
  const objects = originals.map(({ object }) => object);
  mask.apply([objects, patches.map(({ values }) => values)]);
  for (const [index, { origin, values, target }] of patches.entries()) {
    const { ok, stderr } = await build(patches.slice(0, index + 1));
    if (ok) continue;
    // In a JSON patch, nothing but the target tells that a value is a Secret's.
    if (target && mayMatch(target.kind, 'Secret'))
      mask.hideAll(values.flat().map((value) => (value as { value?: unknown } | null)?.value));
    const cause = mask
      .scrub(stderr)
      .replace(/^Error: (?:trouble configuring [^`]*`[^`]*`: )?/, '')
      .replace(/:? node contents:[^]*| from \[path: "patch-\d+.yaml"\]/, '');
    fail(
      'invalid-patch',
      `This patch cannot be applied to ${what}: ${cause}. Correct it, or limit it with "versions".`,
      locate(origin),
    );
  }
  const message = `Kustomize cannot mark the targets of these patches in ${what}. Check them.`;
  return fail('invalid-patch', message, patches[0] && locate(patches[0].origin));
}
