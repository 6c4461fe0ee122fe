// Writing YAML costs far more than anything else, and clusters differ in little but their names and labels.
// So a chart is synthesised and written once with slots in place of those, and each cluster fills them in.
// The control character makes the writer put every value that has a slot in double quotes.
const MARK = '\u0080';
const WRITTEN_SLOT = /\\u0080(\d+)\\u0080/;

/** Stands for the value at this index of those that fill the stencil. */
export function slot(index: number): string {
  return `${MARK}${index}${MARK}`;
}

/** Adds a value to those that will fill a stencil, and gives the slot that stands for it. */
export function slotIn(values: string[], value: string): string {
  return slot(values.push(value) - 1);
}

/** Takes names, versions and label values, none of whose characters needs an escape inside double quotes. */
export type Stencil = (values: readonly string[]) => string;

export function stencil(yaml: string): Stencil {
  const parts = yaml.split(WRITTEN_SLOT).map((part, index) => (index % 2 === 0 ? part : Number(part)));
  return (values) => {
    let text = '';
    for (const part of parts) text += typeof part === 'string' ? part : values[part];
    return text;
  };
}
