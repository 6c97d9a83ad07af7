import { Heap } from 'heap-js';

interface Alarm {
  readonly at: number;
  readonly serial: number;
  readonly ring: () => void;
}

/** Time that jumps from one alarm to the next. Alarms for one moment ring in the order that they were set. */
export class VirtualClock {
  now = 0;
  private serial = 0;
  private readonly alarms = new Heap<Alarm>((left, right) => left.at - right.at || left.serial - right.serial);

  after(delay: number, ring: () => void): void {
    if (delay < Infinity) this.alarms.push({ at: this.now + delay, serial: this.serial++, ring });
  }

  /** Rings the next alarm, and tells whether there was one. */
  advance(): boolean {
    const alarm = this.alarms.pop();
    if (!alarm) return false;
    this.now = alarm.at;
    alarm.ring();
    return true;
  }
}
