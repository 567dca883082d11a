import { MEGABYTE } from './format.js';
import { colour } from './lines.js';
import { isUsed, overTime } from './timeline.js';

/** @import {Axis, WindowRecord} from './types.js' */
/** @import {Focus} from './timeline.js' */

/**
 * A line of a chart: its name, its style, and its place in a window's HostFigures.
 * @typedef {[name: string, style: string, place: number]} Trace
 */

/**
 * Leaves out the lines that never rise above zero, and the chart if that is all of them.
 * @param {Focus} focus
 * @param {string} title
 * @param {Axis} y
 * @param {Trace[]} traces
 * @param {(figure: number, window: WindowRecord) => number} scale
 */
function hostChart(focus, title, y, traces, scale) {
  const lines = traces
    .map(([name, style, place]) => ({
      name,
      style,
      ys: focus.windows.map((window) =>
        focus.run.isSliver(window) ? NaN : scale(window.host?.[place] ?? NaN, window),
      ),
    }))
    .filter(isUsed);
  return lines.length ? overTime(focus, title, y, lines) : null;
}

/** @param {Focus} focus */
export function clientChart(focus) {
  /** @type {Trace[]} */
  const traces = [
    ['stood still', 'bad', 2],
    ['throttled', colour(1), 4],
    ['waiting for a CPU', colour(2), 3],
    ['CPUs busy', `${colour(0)} dashed`, 0],
    ['stolen', `${colour(3)} dotted`, 1],
    ['device busy', 'muted dashed', 5],
  ];
  /** @type {Axis} */
  const y = { label: 'Share of the time', unit: 'percent' };
  return hostChart(focus, 'Client host', y, traces, (thousandths) => thousandths / 10);
}

/** @param {Focus} focus */
export function deviceChart(focus) {
  /** @type {Trace[]} */
  const traces = [
    ['writes', colour(0), 9],
    ['reads', colour(1), 10],
  ];
  /** @type {Axis} */
  const y = { label: 'Mean time of a request', unit: 'ns', log: true };
  return hostChart(focus, 'Device under the target', y, traces, (ns) => ns);
}

/** @param {Focus} focus */
export function networkChart(focus) {
  /** @type {Trace[]} */
  const traces = [
    ['received', colour(0), 6],
    ['sent', `${colour(1)} dashed`, 7],
  ];
  const y = { label: 'MB per second' };
  return hostChart(focus, 'Network', y, traces, (bytes, { seconds }) => bytes / MEGABYTE / seconds);
}

/** @param {Focus} focus */
export function retransmitChart(focus) {
  /** @type {Trace[]} */
  const traces = [['segments', 'bad', 8]];
  /** @type {Axis} */
  const y = { label: 'Per second', unit: 'count' };
  return hostChart(focus, 'TCP retransmits', y, traces, (count, { seconds }) => count / seconds);
}
