import { type PlanNode, treeLines } from '@planisphere/cascades';
import { type Fragment, megabytes } from '@planisphere/runtime';
import type { TaskPlan } from './plan-tasks.js';

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function size(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} kB` : megabytes(bytes);
}

function describeOutput({ feeds }: Fragment, partitions: number): string {
  switch (feeds?.operator) {
    case undefined:
      return 'the result';
    case 'Hash':
      return `${counted(partitions, 'cell')}, by the hash of (${feeds.keys.map(({ name }) => name).join(', ')})`;
    case 'Broadcast':
      return '1 cell, for every reader';
    case 'Gather':
      return '1 cell, for the one reader';
    case 'Share':
      return `1 cell of ${feeds.name}`;
  }
}

/** Each template in the order in which they run: its tasks, what each needs and writes, and its operators. */
export function renderTasks({ plan, graph, fragments }: TaskPlan, annotate: (node: PlanNode) => string): string {
  const sections = fragments.map((fragment, position) => {
    const { tasks, demand } = graph.templates[position];
    const own = new Set(fragment.nodes);
    const note = (node: PlanNode): string => {
      const producer = fragment.producers.get(node);
      return `${producer === undefined ? '' : `<- template ${producer}`} ${annotate(node)}`.trim();
    };
    const lines = treeLines(plan, fragment.root, ({ children }) => children.filter((child) => own.has(child)), note);
    const needs = `holds ${size(demand.memory)}, reads ${size(demand.io)} and writes ${describeOutput(fragment, plan.partitions)}`;
    const heading = `Template ${position}: ${counted(tasks, 'task')}${tasks > 1 ? '; each' : ', which'} ${needs}`;
    return [heading, ...lines].join('\n  ');
  });
  const tasks = graph.templates.reduce((sum, template) => sum + template.tasks, 0);
  return [...sections, `${counted(tasks, 'task')} from ${counted(fragments.length, 'template')}`].join('\n');
}
