import { randomUUID } from 'node:crypto';
import { ExchangeClient } from '../exchange/exchange-client.js';
import { Signer } from '../exchange/secret.js';
import { Dispatcher } from '../scheduling/dispatcher.js';
import { findSecret } from './home.js';
import { checkedOptions, checkedPoolName, type ClusterOptions } from './options.js';
import { Pool } from './pool.js';
import { Temporal } from './temporal.js';

/** The workers that take tasks now, for a database that has yet to choose its partitions. */
export async function countWorkers(given: ClusterOptions | string): Promise<number> {
  const options = checkedOptions(given);
  const name = checkedPoolName(options.pool);
  const temporal = await Temporal.connect(options);
  try {
    const client = new ExchangeClient({ signer: new Signer(await findSecret(options.secret)), ca: options.ca });
    const pool = new Pool({
      name,
      frontEnd: randomUUID(),
      temporal,
      client,
      dispatcher: new Dispatcher(),
      isUsing: () => false,
    });
    await pool.surveyed;
    const { size } = pool;
    await pool.close();
    client.close();
    return size;
  } finally {
    await temporal.close();
  }
}
