import type { ColumnData, RowBatch } from '@planisphere/runtime';
import { decoding, decodingError } from '../formats/corruption.js';
import type { FileFormat, ReadRequest } from '../formats/file-format.js';
import { streamOpener } from './byte-stream.js';
import { columnReader, withNullsOf } from './column-readers.js';
import { describeOrc, type OrcLayout } from './file-tail.js';
import type { ColumnReader } from './number-readers.js';
import { type OrcColumn, topColumns } from './schema.js';
import { Stripe, type StripePlace } from './stripe.js';

const MAX_BATCH_ROWS = 65_536;
/** As stored. It keeps a batch of long rows small. */
const USUAL_BATCH_BYTES = 2 ** 23;

type Request = ReadRequest<OrcLayout, StripePlace>;

async function openStripe({ layout, place, read }: Request, columns: readonly OrcColumn[]): Promise<Stripe> {
  const [footer] = await read([place.footer]);
  const stripe = new Stripe(place, footer, await streamOpener(layout.compression), layout.isHybridCalendar);
  await stripe.fetch(columns, read);
  return stripe;
}

/** A row that is NULL as a whole is NULL in each column. */
function topReader(stripe: Stripe, root: OrcColumn, column: OrcColumn): ColumnReader {
  const next = columnReader(stripe, column);
  return column === root ? next : withNullsOf(stripe, root, next);
}

async function* readStripe(request: Request): AsyncIterable<RowBatch> {
  const { file, layout, place, rowCount } = request;
  const columns = request.columns.map(({ position }) => topColumns(layout.root)[position]);
  const where = `stripe ${place.number} at byte ${place.offset}`;
  const stripe = await decoding(file, where, () => openStripe(request, columns));
  const batchRows = Math.min(
    MAX_BATCH_ROWS,
    Math.ceil((rowCount * USUAL_BATCH_BYTES) / (place.footer.offset - place.offset)),
  );
  const readers: ColumnReader[] = [];
  for (let start = 0; start < rowCount; start += batchRows) {
    const count = Math.min(batchRows, rowCount - start);
    const next = (column: OrcColumn, index: number): ColumnData => {
      try {
        return (readers[index] ??= topReader(stripe, layout.root, column))(count);
      } catch (cause) {
        throw decodingError(file, `${where}, column "${column.name}"`, cause);
      }
    };
    yield { rowCount: count, columns: columns.map(next) };
  }
}

export const orcFormat: FileFormat<OrcLayout, StripePlace> = {
  optionNames: [],
  parsesText: false,
  describe: ({ file }) => decoding(file, 'footer', () => describeOrc(file)),
  read: readStripe,
};
