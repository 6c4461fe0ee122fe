import { isAlias, isCollection, isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { blockSplices, blockValueSplices } from './block.js';
import { appended, editedValue, type EditTree, isRemoved } from './edit.js';
import { flowSplices } from './flow.js';
import { afterKey, type Collection, endOf, type Field, type Splice } from './spans.js';
import { flowText, isFilled, type Style, styleOf } from './style.js';

/** The splices that make one document's edits, inner ones first. Only reading the result back proves them right. */
export function splicesFor(text: string, root: ParsedNode, tree: EditTree): Splice[] {
  const style = styleOf(text.slice(root.range[0], root.range[2]), isCollection(root) && root.flow === true);
  return new Splicer(text, style).edit(root, tree);
}

class Splicer {
  constructor(
    private readonly text: string,
    private readonly style: Style,
  ) {}

  edit(node: ParsedNode | null, tree: EditTree, field?: Field, parent?: Collection): Splice[] {
    const isSet = tree.edits.some(({ action }) => action === 'set');
    // What an alias stands for is written elsewhere. The edit holds only if it is also made there.
    if (isAlias(node) && !isSet) return [];
    const isBare = isCollection(node) && /^(?:\[\]|\{\})$/.test(this.text.slice(node.range[0], node.range[1]));
    if (isCollection(node) && !isSet && !isBare) return this.editItems(node, tree, field);

    const value = editedValue(undefined, tree);
    if (value === undefined) return [];
    if (field && !parent?.flow && isFilled(value)) return blockValueSplices(this.text, field, value, this.style);
    return this.replace(node, field, value);
  }

  private editItems(node: Collection, tree: EditTree, field: Field | undefined): Splice[] {
    const removed = new Set<number>();
    const added: object[] = appended(tree).map((item) => [item]);
    const inner = [...tree.children].flatMap(([step, child]) => {
      const index = isSeq(node)
        ? Number(step)
        : node.items.findLastIndex(({ key }) => isScalar(key) && key.source === String(step));
      const item = node.items[index];
      if (item === undefined) {
        const value = editedValue(undefined, child);
        if (value !== undefined && isMap(node)) added.push({ [step]: value });
      } else if (isRemoved(child)) removed.add(index);
      else return 'key' in item ? this.edit(item.value, child, item, node) : this.edit(item, child, undefined, node);
      return [];
    });
    if (removed.size + added.length === 0) return inner;
    const changes = { removed, added };
    return inner.concat(
      node.flow
        ? flowSplices(this.text, node, changes, this.style)
        : blockSplices(this.text, node, field, changes, this.style),
    );
  }

  private replace(node: ParsedNode | null, field: Field | undefined, value: unknown): Splice[] {
    const text = flowText(value, this.style);
    const written = node ? this.text.slice(node.range[0], endOf(node)).trimEnd() : '';
    if (field && (written === '' || (isCollection(node) && !node.flow))) {
      const start = afterKey(this.text, field);
      return [{ start, end: node && written ? node.range[0] + written.length : start, text: ` ${text}` }];
    }
    const start = node?.range[0] ?? 0;
    const quote = typeof value === 'string' && text === value ? (/^["']/.exec(written)?.[0] ?? '') : '';
    return [{ start, end: start + written.length, text: quote + text + quote }];
  }
}
