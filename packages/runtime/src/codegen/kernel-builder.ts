import type { Address } from '../memory/slabs.js';
import type { Uploads } from '../memory/uploads.js';
import type { Binding, Kernel, Vector } from '../pipeline/program.js';
import type { LaneType } from '../values/form.js';

/** Lines that are written later than those around them. */
type Gap = string[];

/** Writes the source of one kernel. Whatever comes from a query or its data is bound as a value, never spelled out. */
export class KernelBuilder {
  private readonly bindings: Binding[] = [];
  private readonly declarations: string[] = [];
  private readonly boundNames = new Map<unknown, string>();
  private lines: (string | Gap)[] = [];
  private indent = '  ';
  /** What `remember` has seen in each open block. */
  private readonly blocks = [new Map<unknown, unknown>()];
  /** The three lanes of each wide integer that was read from them, and the line that joins them. */
  private readonly wides = new Map<string, { readonly lanes: readonly string[]; readonly line: Gap }>();
  private names = 0;

  constructor(
    private readonly title: string,
    readonly uploads: Uploads,
  ) {}

  name(hint: string): string {
    return `${hint}${this.names++}`;
  }

  line(code: string): void {
    this.lines.push(this.indent + code);
  }

  constant(hint: string, code: string): string {
    const name = this.name(hint);
    this.line(`const ${name} = ${code};`);
    return name;
  }

  variable(hint: string, code: string): string {
    const name = this.name(hint);
    this.line(`let ${name} = ${code};`);
    return name;
  }

  /** Names a wide integer. It is put together only if code reads the name, so one that is just moved stays numbers. */
  wide(parts: readonly string[]): string {
    const [name, lanes] = [this.name('wide'), parts.map((part) => this.constant('part', part))];
    const line = [`${this.indent}const ${name} = readWide(${lanes.join(', ')});`];
    this.lines.push(line);
    this.wides.set(name, { lanes, line });
    return name;
  }

  lanesOfWide(name: string): readonly string[] | undefined {
    return this.wides.get(name)?.lanes;
  }

  block<Result>(header: string, body: () => Result): Result {
    const outer = this.indent;
    this.line(`${header} {`);
    this.indent = `${outer}  `;
    this.blocks.push(new Map());
    const result = body();
    this.blocks.pop();
    this.indent = outer;
    this.line('}');
    return result;
  }

  /** Runs the body under a condition, if there is one. */
  when<Result>(condition: string | undefined, body: () => Result): Result {
    return condition === undefined ? body() : this.block(`if (${condition})`, body);
  }

  /** The loop over a batch, whose row is `i`. */
  eachRow<Result>(body: () => Result): Result {
    return this.block('for (let i = 0; i < count; i++)', body);
  }

  /** Keeps this place for lines that depend on what follows it. The result writes them. */
  gap(): (body: () => void) => void {
    const [gap, indent]: [Gap, string] = [[], this.indent];
    this.lines.push(gap);
    return (body) => {
      const outer = { lines: this.lines, indent: this.indent };
      this.lines = gap;
      this.indent = indent;
      body();
      this.lines = outer.lines;
      this.indent = outer.indent;
    };
  }

  /** Emits something once, and reuses it wherever its variables are still in scope. */
  remember<Result>(key: unknown, emit: () => Result): Result {
    for (const block of this.blocks) if (block.has(key)) return block.get(key) as Result;
    const result = emit();
    this.blocks[this.blocks.length - 1].set(key, result);
    return result;
  }

  /** Names a value that the task supplies. Bindings with the same `key` share a name. */
  bind(hint: string, binding: Binding, key?: unknown, conversion = ''): string {
    const known = key === undefined ? undefined : this.boundNames.get(key);
    if (known) return known;
    const name = this.name(hint);
    this.declarations.push(`  const ${name} = bound[${this.bindings.push(binding) - 1}]${conversion};`);
    if (key !== undefined) this.boundNames.set(key, name);
    return name;
  }

  value(hint: string, value: unknown): string {
    return this.bind(hint, { kind: 'value', value });
  }

  number(hint: string, value: number, lane: LaneType = 'int32'): string {
    return this.bind(hint, { kind: 'value', value }, undefined, lane === 'int32' ? ' | 0' : ' * 1');
  }

  /** Names an array in shared memory. */
  array(hint: string, type: LaneType, address: Address, length: number): string {
    return this.bind(hint, { kind: 'array', type, address, length }, `${type}@${address}`);
  }

  /** Copies a lookup table to shared memory, and names it. */
  table(values: Int32Array | Float64Array): string {
    const type = values instanceof Int32Array ? 'int32' : 'float64';
    return this.array('table', type, this.uploads.array(values), values.length);
  }

  /** Names a writer of text that lasts for the batch, or for the query. */
  textWriter(lifetime: 'batch' | 'query'): string {
    return this.bind('texts', { kind: 'textWriter', lifetime }, lifetime);
  }

  /** The code for one element of a vector, to read or assign. */
  element(vector: Vector, index = 'i'): string {
    const first = this.bind('vector', { kind: 'vector', vector }, vector, ' | 0');
    return `${vector.type === 'int32' ? 'I32' : 'F64'}[(${first} + ${index}) | 0]`;
  }

  finish(result = 'count'): Kernel {
    if (this.wides.size > 0) this.dropUnreadWides();
    const body = [...this.declarations, ...this.lines.flat(), `  return ${result};`].join('\n');
    return { source: `function ${this.title}(count, bound, state) {\n${body}\n}`, bindings: this.bindings };
  }

  private dropUnreadWides(): void {
    const read = new Set(
      this.lines
        .flat()
        .join('\n')
        .match(/(?<!const )\bwide\d+/g),
    );
    for (const [name, { line }] of this.wides) if (!read.has(name)) line.length = 0;
  }
}
