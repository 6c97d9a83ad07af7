import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unescape } from 'node:querystring';
import { nameKey, PlanisphereError, typeName } from '@planisphere/cascades';
import type { FileStore, StoredFile } from '../files/file-store.js';
import { localStore } from '../files/local-store.js';
import { readRange, storeOf } from '../files/stores.js';
import { formatNameOf } from '../formats/formats.js';
import { MANIFEST_NAME, MANIFEST_VERSION } from '../external/buckets.js';
import type { ExportPlan } from './export-options.js';
import type { FileSet } from './file-set.js';

/** Readers pass over these. */
const HIDDEN = /(^|\/)[._]/;
const OWN_NAME = /\/(data|bucket-\d+-of-\d+)(\.[\da-f]{12})?\.\w+(\.gz)?$/;

type Folder = NonNullable<ExportPlan['folder']>;

function manifestOf({ buckets, columns }: ExportPlan): string | undefined {
  if (!buckets) return undefined;
  const keys = buckets.by.map((position) => columns[position]);
  const layout = {
    columns: keys.map(({ name }) => name),
    types: keys.map(({ type }) => typeName(type)),
    count: buckets.count,
  };
  return `${JSON.stringify({ version: MANIFEST_VERSION, buckets: layout })}\n`;
}

/** The folder that an export fills. New files never take the names of old ones, so a failure can be undone. */
export class TargetFolder {
  private readonly data: readonly StoredFile[];
  private readonly manifest: StoredFile | undefined;
  private readonly tag: string;

  private constructor(
    private readonly plan: ExportPlan,
    private readonly folder: Folder,
    private readonly store: FileStore,
    private readonly root: string,
    files: readonly StoredFile[],
  ) {
    this.data = files.filter(({ name }) => !HIDDEN.test(name.slice(root.length)));
    this.manifest = files.find(({ name }) => name === root + MANIFEST_NAME);
    this.tag = this.data.length > 0 || folder.ifFilled === 'append' ? `.${randomBytes(6).toString('hex')}` : '';
  }

  /** Fails if the new files cannot join or replace what is there. */
  static async open(plan: ExportPlan, folder: Folder): Promise<TargetFolder> {
    const [store, bare] = [await storeOf(plan.path), plan.path.replace(/[/\\]+$/, '')];
    if (bare !== '' && (await store.stat(bare)))
      throw new PlanisphereError('ALREADY_EXISTS', `${bare} is a file, not a folder`);
    const target = new TargetFolder(plan, folder, store, `${bare}/`, await store.list(`${bare}/`));
    if (target.data.length > 0) await target.checkFilled();
    return target;
  }

  fileName(subfolder: string, bucket: number): string {
    const { buckets } = this.plan;
    const digits = (number: number): string => String(number).padStart(5, '0');
    const stem = buckets ? `bucket-${digits(bucket)}-of-${digits(buckets.count)}` : 'data';
    return `${this.root}${subfolder}${stem}${this.tag}.${this.folder.ending}`;
  }

  /** Puts the finished files in place, and only then removes those that they replace. */
  async commit(files: FileSet): Promise<void> {
    const { store, root } = this;
    const [manifest, placed] = [manifestOf(this.plan), new Array<string>()];
    try {
      await files.commit((name) => placed.push(name));
      if (manifest !== undefined) await this.writeManifest(manifest);
    } catch (error) {
      for (const name of placed) await store.remove(name, root).catch(() => {});
      throw error;
    }
    if (this.folder.ifFilled === 'overwrite') for (const { name } of this.data) await store.remove(name, root);
    if (manifest === undefined && this.manifest) await store.remove(this.manifest.name);
  }

  private async writeManifest(text: string): Promise<void> {
    const file = await this.store.create(this.root + MANIFEST_NAME);
    try {
      await file.write(Buffer.from(text));
      await file.commit();
    } finally {
      await file.abort();
    }
  }

  /** A file of another format may be someone's notes or settings, unless an export named it. */
  private isTableFile(name: string): boolean {
    const format = /\.txt$/i.test(name) ? undefined : formatNameOf(name);
    return format !== undefined && (format === this.plan.style.format || OWN_NAME.test(name));
  }

  private async checkFilled(): Promise<void> {
    const { root, plan, folder, manifest } = this;
    const refuse = (reason: string): never => {
      throw new PlanisphereError('ALREADY_EXISTS', `the folder ${root} ${reason}`);
    };
    if (folder.ifFilled === 'refuse')
      refuse('is not empty; add OVERWRITE to replace its files, or APPEND to add to them');
    const wantedKeys = plan.partitionBy.map((position) => nameKey(plan.columns[position].name)).join('/');
    for (const { name } of this.data) {
      const levels = name.slice(root.length).split('/').slice(0, -1);
      if (!this.isTableFile(name) || levels.some((level) => !level.includes('=')))
        refuse(`holds ${name}, which is no part of a table`);
      if (this.store === localStore && realpathSync(dirname(name)) !== join(realpathSync(root), ...levels)) {
        refuse(`reaches ${name} through a symbolic link`);
      }
      const keys = levels.map((level) => nameKey(unescape(level.split('=')[0]))).join('/');
      if (folder.ifFilled === 'append' && (keys !== wantedKeys || formatNameOf(name) !== plan.style.format)) {
        refuse(`holds ${name}, which has another format or other partition columns`);
      }
    }
    if (folder.ifFilled !== 'append') return;
    const stored = manifest && new TextDecoder().decode(await readRange(manifest, 0, manifest.size));
    if (stored !== manifestOf(plan)) refuse('has other buckets than this statement writes');
  }
}
