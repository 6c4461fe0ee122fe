// Writing YAML costs far more than anything else, and clusters differ in little but their names and labels.
// So a chart is synthesised and written once with slots in place of those, and each cluster fills them in.
// The control character makes the writer put every value that has a slot in double quotes.
const MARK = '\u0080';
const WRITTEN_SLOT = /\\u0080([-./\w]+)\\u0080/;

export function slot(name: string): string {
  return MARK + name + MARK;
}

/** Takes each slot's value by its name. */
export type Stencil = (valueOf: (slot: string) => string) => string;

/** Values must be names or label values, none of whose characters needs an escape inside double quotes. */
export function stencil(yaml: string): Stencil {
  const parts = yaml.split(WRITTEN_SLOT);
  return (valueOf) => parts.map((part, index) => (index % 2 === 0 ? part : valueOf(part))).join('');
}
