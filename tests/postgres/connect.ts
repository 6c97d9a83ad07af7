import { Client } from 'pg';

/** A client that works in a schema of its own. */
export async function connect(schema: string): Promise<Client> {
  if (!process.env.POSTGRES_URL) throw new Error('These tests need the server that `npm run test:postgres` starts');
  const client = new Client({ connectionString: process.env.POSTGRES_URL });
  await client.connect();
  await client.query(`CREATE SCHEMA ${schema}; SET search_path = ${schema}; SET TIME ZONE 'UTC'`);
  return client;
}

export const AS_TEXT = { rowMode: 'array', types: { getTypeParser: () => (text: string) => text } } as const;
