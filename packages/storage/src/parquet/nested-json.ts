import { PlanisphereError } from '@planisphere/cascades';
import { jsonReader, type JsonReader } from '../columns/json-text.js';
import type { ChunkReader, Page } from './chunk-reader.js';
import { type Field, leavesOf } from './schema.js';

/** Walks the entries of one leaf, a page at a time. */
class LeafCursor {
  private page: Page | undefined;
  private values: JsonReader = String;
  private entry = 0;
  private value = 0;

  constructor(private readonly chunk: ChunkReader) {}

  get definition(): number {
    return this.current().definitions?.[this.entry] ?? this.chunk.leaf.maxDefinition;
  }

  /** 0 past the end, as if another row began. */
  get repetition(): number {
    if (this.chunk.isDone && this.entry === this.page?.count) return 0;
    return this.current().repetitions?.[this.entry] ?? this.chunk.leaf.maxRepetition;
  }

  /** Passes an entry, and gives its JSON. */
  next(): string {
    const isPresent = this.definition === this.chunk.leaf.maxDefinition;
    this.entry++;
    return isPresent ? this.values(this.value++) : 'null';
  }

  private current(): Page {
    while (!this.page || this.entry === this.page.count) {
      this.page = this.chunk.nextPage();
      this.values = jsonReader(this.page.values, this.chunk.leaf.type, this.page.valueCount);
      this.entry = this.value = 0;
    }
    return this.page;
  }
}

function assembler(field: Field, cursorOf: (index: number) => LeafCursor): () => string {
  const cursors = leavesOf(field).map(({ index }) => cursorOf(index));
  const [first] = cursors;
  const absent = (json: string): string => {
    for (const cursor of cursors) cursor.next();
    return json;
  };
  if (field.kind === 'leaf') return () => first.next();
  if (field.kind === 'optional') {
    const value = assembler(field.value, cursorOf);
    return () => (first.definition < field.definition ? absent('null') : value());
  }
  const parts = field.fields.map((part) => assembler(part, cursorOf));
  if (field.kind === 'variant') {
    return () => {
      throw new PlanisphereError('UNSUPPORTED', 'the type VARIANT is not supported');
    };
  }
  if ('names' in field) {
    const keys = field.names.map((name) => JSON.stringify(name));
    return () => `{${parts.map((part, index) => `${keys[index]}:${part()}`).join(',')}}`;
  }
  const quoted = (key: string): string => (key.startsWith('"') ? key : JSON.stringify(key));
  const item = field.kind === 'list' ? parts[0] : () => `${quoted(parts[0]())}:${parts[1]()}`;
  const [open, close] = field.kind === 'list' ? '[]' : '{}';
  return () => {
    if (first.definition < field.definition) return absent(open + close);
    const items = [item()];
    while (first.repetition === field.repetition) items.push(item());
    return open + items.join(',') + close;
  };
}

/** Puts a nested column together from the levels of its leaves. Each call gives the next row, as JSON or NULL. */
export function nestedRows(field: Field, chunks: readonly ChunkReader[]): () => string | null {
  const cursors = chunks.map((chunk) => new LeafCursor(chunk));
  const next = assembler(field, (index) => cursors[index - chunks[0].leaf.index]);
  return () => {
    const json = next();
    return json === 'null' ? null : json;
  };
}
