import { Runtime } from '@planisphere/runtime';
import { catalogBytes, type DurableOptions, type DurableStore, loadDurable } from '@planisphere/storage';
import { CONNECTION_RULES, type ConnectionOptions } from './connections/call-options.js';
import { Connection } from './connections/connection.js';
import { Engine } from './connections/engine.js';
import { joinCluster, withClusterDefaults } from './execution/cluster.js';
import { Learning } from './learning/learning.js';
import { samplerOf } from './learning/snapshot-sampler.js';
import { checkOptions, type DatabaseOptions, settingsOf } from './settings/settings.js';
import { Configuration } from './workload/configuration.js';
import { Workload } from './workload/workload.js';

/** Tables, and the threads that query them. It is itself a connection to them, and gives more. */
export class Database extends Connection {
  /** What the optimizer learns from the statements that run. */
  readonly learning: Learning;
  /** The queries that wait or run. */
  readonly workload: Workload;
  readonly #engine: Engine;

  private constructor(engine: Engine) {
    super(engine);
    this.#engine = engine;
    this.workload = new Workload(engine.workload);
    const sampler = samplerOf(() => engine.store.snapshot);
    this.learning = new Learning(engine.knowledge, sampler, (...observation) => this.observe(...observation));
  }

  /** An empty database in memory, or the durable one in `path`. Its threads start when a statement first needs them. */
  static async open(options: DatabaseOptions = {}): Promise<Database> {
    const settings = await withClusterDefaults(settingsOf(options), options);
    const configuration = new Configuration(settings.workload);
    const { path, cellStore, partitions, cluster } = options;
    const layout = { cellStore, partitions, defaultPartitions: settings.partitions };
    const runtime = new Runtime(settings);
    const durable = path === undefined ? undefined : await openDurable({ path, ...layout }, runtime);
    const engine = new Engine(settings, rehearseBeside, { runtime, durable, configuration });
    try {
      // A catalog that cannot be read fails here, and not at the first statement.
      runtime.prepare(engine.store.snapshot.tableBytes());
      await engine.dropTemporaries();
      if (cluster) engine.cluster = await joinCluster(cluster, engine, durable?.folder.location);
      return new Database(engine);
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  /** The bytes that tables and running statements hold, of `memoryLimit`. */
  get usedBytes(): number {
    return this.#engine.runtime.memory.usedBytes;
  }

  /** Another connection, with the settings that the database was opened with. */
  connect(options: ConnectionOptions = {}): Connection {
    const { calls, initialSettings } = this.#engine;
    calls.checkOpen();
    checkOptions(options, CONNECTION_RULES);
    const { applicationName = initialSettings.applicationName } = options;
    return new Connection(this.#engine, { ...initialSettings, applicationName });
  }

  /** Closes every connection, and ends the threads. */
  override close(): Promise<void> {
    return this.#engine.close();
  }
}

/** Starting the threads takes as long as reading the catalog, whose samples make it large if the tables are. */
async function openDurable(options: DurableOptions, runtime: Runtime): Promise<DurableStore> {
  try {
    runtime.prepare(catalogBytes(options.path));
    return await (await loadDurable()).DurableStore.open(options);
  } catch (error) {
    await runtime.close();
    throw error;
  }
}

/** In a database of its own, on the same threads. */
async function* rehearseBeside({ sharedSettings, store, runtime }: Engine): AsyncGenerator {
  const { REHEARSAL_OPTIONS, rehearse } = await import('./warm-up/rehearsal.js');
  const { partitions } = store.snapshot;
  const settings = settingsOf({ ...sharedSettings, partitions, ...REHEARSAL_OPTIONS, warmUp: false });
  const stage = new Connection(new Engine(settings, rehearseBeside, { runtime: new Runtime(settings, runtime) }));
  yield* rehearse((sql) => stage.query(sql));
}
