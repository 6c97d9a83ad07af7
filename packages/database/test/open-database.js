import { onTestFinished } from 'vitest';
import { Database } from '../src/index.js';

/** A database that has run the script, and closes with the test. */
export async function openDatabase(script = '', options = {}) {
  const db = await Database.open({ threads: 2, ...options });
  onTestFinished(() => db.close());
  await db.query(script);
  return db;
}

export const rowsOf = async (db, sql, parameters) => (await db.query(sql, parameters)).rows();

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('it did not fail')),
    (error) => error,
  );
