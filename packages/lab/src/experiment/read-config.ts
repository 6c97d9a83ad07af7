import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { badFile, checked, messageOf, parseJson, readText } from '../files/read-files.js';
import type { ExperimentConfig } from './config.js';

async function defaultExportOf(path: string): Promise<unknown> {
  const module: { default?: unknown } = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw badFile(`cannot load ${path}: ${messageOf(error)}`);
  });
  if (module.default === undefined) throw badFile(`${path} must have the config as its default export`);
  return module.default;
}

/** Reads JSON, or runs a JavaScript module for its default export. The config's paths are relative to `folder`. */
export async function readConfig(path: string): Promise<{ config: ExperimentConfig; folder: string }> {
  const { CONFIG } = await import('./config.js');
  const value = /\.[cm]?js$/i.test(path) ? await defaultExportOf(path) : parseJson(readText(path), path);
  return { config: checked(CONFIG, value, path), folder: dirname(resolve(path)) };
}
