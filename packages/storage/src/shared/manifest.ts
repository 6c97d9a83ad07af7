import { MAX_CELL_ROWS, type ColumnFile } from '@planisphere/runtime';
import { z } from 'zod';
import type { TableRecipe } from '../external/external-table.js';
import { FORMATS } from '../formats/formats.js';

export interface ManifestCell {
  readonly rowCount: number;
  readonly firstRowId: number;
  readonly userPartition?: string | undefined;
  readonly columns: readonly ColumnFile[];
  /** The delete bitmap, laid out as `TableCell.live`. */
  readonly live?: Uint8Array | undefined;
}

/** All that a worker needs to read one version of a table. It names files and formats, and never a module. */
export type TableManifest =
  | { readonly kind: 'cells'; readonly partitions: readonly (readonly ManifestCell[])[] }
  | { readonly kind: 'files'; readonly recipe: TableRecipe };

const count = z.int().nonnegative();
const bound = z.union([z.number(), z.enum(['Infinity', '-Infinity'])]);

const COLUMN_FILE: z.ZodType<ColumnFile> = z.object({
  path: z.string(),
  shape: z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('numbers'),
      width: z.literal([1, 2, 4, 8]),
      min: bound,
      max: bound,
      sorted: z.boolean(),
    }),
    z.object({ kind: z.enum(['triples', 'text']) }),
    z.object({ kind: z.literal('dictionary'), width: z.literal([1, 2]), size: count }),
  ]),
  arrays: z.array(z.tuple([count, count, count])),
  checksum: count,
});

const CELL: z.ZodType<ManifestCell> = z.object({
  rowCount: count.max(MAX_CELL_ROWS),
  firstRowId: count,
  userPartition: z.string().optional(),
  columns: z.array(COLUMN_FILE),
  live: z.instanceof(Uint8Array).optional(),
});

/** The rest of a recipe is what the files say of themselves, which is checked as they are read. */
const RECIPE = z.object({
  options: z.object({ formatName: z.enum(Object.keys(FORMATS)) }),
  files: z.array(z.object({ description: z.object({ splits: z.array(z.object({ rowCount: count })) }) })),
});

export const MANIFEST: z.ZodType<TableManifest> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('cells'), partitions: z.array(z.array(CELL)) }),
  z.object({ kind: z.literal('files'), recipe: z.custom<TableRecipe>((recipe) => RECIPE.safeParse(recipe).success) }),
]);
