import { Scheduler } from '../scheduling/scheduler.js';
import { Dice } from './dice.js';
import type { Scenario } from './scenario.js';
import { SimulatedWorker } from './simulated-worker.js';
import { VirtualClock } from './virtual-clock.js';

/** Hears of a worker's death: once when it happens, and once when the front end finds out. */
export interface DeathWatch {
  onDeath(worker: string): void;
  onDetection(worker: string): void;
}

/** The real scheduler, with workers that join and die on a virtual clock. */
export class SimulatedCluster {
  readonly clock = new VirtualClock();
  readonly scheduler: Scheduler;
  readonly watches = new Set<DeathWatch>();
  readonly workers: Record<string, SimulatedWorker> = {};
  /** For what befalls tasks. Deaths have dice of their own, so that they come at the same times under every policy. */
  readonly dice: Dice;
  deaths = 0;
  private readonly deathDice: Dice;
  private alive: SimulatedWorker[] = [];
  private dispatchFreeAt = 0;

  constructor(readonly scenario: Scenario) {
    const { workers, joins, seed, model } = scenario;
    this.scheduler = new Scheduler(scenario);
    this.dice = new Dice(seed);
    this.deathDice = new Dice(~seed);
    for (let count = 0; count < workers; count++) this.join();
    for (let count = 1; count <= joins; count++) this.clock.after(count * model.startMs, () => this.join());
    this.killLater();
  }

  /** Puts a task in line at the front end, and gives the time until it leaves. */
  dispatch(): number {
    this.dispatchFreeAt = Math.max(this.dispatchFreeAt, this.clock.now) + this.scenario.model.dispatchMs;
    return this.dispatchFreeAt - this.clock.now;
  }

  private join(): void {
    const { slots, model } = this.scenario;
    const worker = new SimulatedWorker(`worker-${this.alive.length + this.deaths + 1}`, model);
    this.workers[worker.id] = worker;
    this.alive.push(worker);
    this.scheduler.join({ id: worker.id, slots, memory: model.memoryMB * 1e6 });
  }

  private killLater(): void {
    this.clock.after(this.deathDice.exponential(this.scenario.killEveryMs), () => {
      const victim = this.deathDice.oneOf(this.alive);
      if (victim) this.kill(victim);
      this.killLater();
    });
  }

  /** Until the death is detected, the scheduler goes on sending tasks there. */
  private kill(victim: SimulatedWorker): void {
    const { detectionMs, startMs } = this.scenario.model;
    victim.isAlive = false;
    this.alive = this.alive.filter(({ isAlive }) => isAlive);
    this.deaths++;
    for (const watch of this.watches) watch.onDeath(victim.id);
    this.clock.after(detectionMs, () => {
      this.scheduler.leave(victim.id);
      for (const watch of [...this.watches]) watch.onDetection(victim.id);
      this.clock.after(startMs, () => this.join());
    });
  }
}
