import type { SchemaTree } from 'hyparquet';
import { type LeafType, leafTypeOf } from './leaf-types.js';

/** A column of values in the file. */
export interface Leaf extends LeafType {
  readonly kind: 'leaf';
  /** Among the chunks of a row group. */
  readonly index: number;
  readonly name: string;
  readonly maxDefinition: number;
  readonly maxRepetition: number;
}

/** The shape of a value. Below its `definition` level an optional value is NULL, and a list or a map is empty. */
export type Field =
  | Leaf
  | { readonly kind: 'optional'; readonly definition: number; readonly value: Field }
  | { readonly kind: 'struct' | 'variant'; readonly names: readonly string[]; readonly fields: readonly Field[] }
  | {
      readonly kind: 'list' | 'map';
      readonly definition: number;
      readonly repetition: number;
      /** A list's item, or a map's key and value. */
      readonly fields: readonly Field[];
    };

interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

export function leavesOf(field: Field): Leaf[] {
  if (field.kind === 'leaf') return [field];
  return field.kind === 'optional' ? leavesOf(field.value) : field.fields.flatMap(leavesOf);
}

/** The leaf of a column that is not nested. */
export function flatLeafOf(field: Field): Leaf | undefined {
  const value = field.kind === 'optional' ? field.value : field;
  return value.kind === 'leaf' ? value : undefined;
}

/** Reads the schema by the rules of Parquet's LogicalTypes.md, those for older writers' lists included. */
class SchemaReader {
  private leafCount = 0;

  constructor(private readonly binaryAsText: boolean) {}

  field(node: SchemaTree, above: Levels): Field {
    const { repetition_type: repetitionType } = node.element;
    if (repetitionType === 'REQUIRED') return this.value(node, above);
    const definition = above.definition + 1;
    if (repetitionType !== 'REPEATED')
      return { kind: 'optional', definition, value: this.value(node, { ...above, definition }) };
    const levels = { definition, repetition: above.repetition + 1 };
    return { kind: 'list', ...levels, fields: [this.value(node, levels)] };
  }

  private value({ element, children, path }: SchemaTree, levels: Levels): Field {
    if (children.length === 0) {
      const { definition: maxDefinition, repetition: maxRepetition } = levels;
      const leafType = leafTypeOf(element, this.binaryAsText);
      return { kind: 'leaf', index: this.leafCount++, name: path.join('.'), maxDefinition, maxRepetition, ...leafType };
    }
    const annotation = element.logical_type?.type ?? element.converted_type;
    const [entry] = children;
    if (children.length === 1 && entry.element.repetition_type === 'REPEATED') {
      const inner = { definition: levels.definition + 1, repetition: levels.repetition + 1 };
      const parts = (): Field[] => entry.children.map((child) => this.field(child, inner));
      const isMap = annotation === 'MAP' || annotation === 'MAP_KEY_VALUE';
      if (isMap && entry.children.length === 2) return { kind: 'map', ...inner, fields: parts() };
      if (isMap || annotation === 'LIST') {
        const isWrapper =
          entry.children.length === 1 &&
          entry.children[0].element.repetition_type !== 'REPEATED' &&
          !['array', `${element.name}_tuple`].includes(entry.element.name);
        return { kind: 'list', ...inner, fields: isWrapper ? parts() : [this.value(entry, inner)] };
      }
    }
    const names = children.map((child) => child.element.name);
    return {
      kind: annotation === 'VARIANT' ? 'variant' : 'struct',
      names,
      fields: children.map((child) => this.field(child, levels)),
    };
  }
}

/** One for each of the file's columns. */
export function fieldsOf(root: SchemaTree, binaryAsText: boolean): Field[] {
  const reader = new SchemaReader(binaryAsText);
  return root.children.map((child) => reader.field(child, { definition: 0, repetition: 0 }));
}
