import { format, MEGABYTE } from './format.js';
import { heatPicture } from './heatmap.js';
import { clientChart, deviceChart, networkChart, retransmitChart } from './hosts.js';
import { colour, linePicture } from './lines.js';
import { jobOf, loadOf, nameOf, rowOf, spanOf, SPREAD_NAMES } from './run.js';
import { isUsed, overTime, TIME_AXIS } from './timeline.js';

/** @import {Axis, WindowRecord} from './types.js' */
/** @import {Picture} from './plot.js' */
/** @import {Line} from './lines.js' */
/** @import {Focus} from './timeline.js' */

const NINES_PER_POINT = 0.1;
const MOST_NINES = 5;

/**
 * What completed each second and, as dashes, what was issued and what failed.
 * @param {Focus} focus
 * @param {'records'|'bytes'} amount
 */
function rateLines({ run, windows }, amount) {
  const unit = amount === 'bytes' ? MEGABYTE : 1;
  /** @type {(name: string, style: string, of: (window: WindowRecord) => number) => Line} */
  const rate = (name, style, of) => ({
    name,
    style,
    ys: windows.map((window) => (run.isSliver(window) ? NaN : of(window) / unit / window.seconds)),
  });
  const extras = [
    rate('write requests', 'muted dashed', (window) => loadOf(window).writes[amount]),
    rate('read requests', 'muted dotted', (window) => loadOf(window).reads[amount]),
  ];
  if (amount === 'records')
    extras.push(
      rate('failed', 'bad dashed', (window) =>
        window.rows.reduce((sum, [, , , failed]) => sum + failed, 0),
      ),
    );
  const completed = [...run.ops].map((op, i) => ({
    name: op,
    style: colour(i),
    ys: windows
      .map((window) => rowOf(window, op))
      .map((row) => (run.isSliver(row) ? NaN : row[amount] / unit / row.seconds)),
  }));
  return [...completed, ...extras.filter(isUsed)];
}

/** @param {Focus} focus */
function operationsChart(focus) {
  const lines = rateLines(focus, 'records');
  return overTime(focus, 'Throughput', { label: 'Records per second', unit: 'count' }, lines);
}

/** @param {Focus} focus */
function bandwidthChart(focus) {
  return overTime(focus, 'Bandwidth', { label: 'MB per second' }, rateLines(focus, 'bytes'));
}

/**
 * @param {Focus} focus
 * @param {'latency'|'response'} measure
 * @param {string} label
 */
function percentileChart(focus, measure, label) {
  const spreads = focus.windows.map((window) => rowOf(window, focus.op)[measure]);
  const slivers = focus.windows.map((window) => focus.run.isSliver(rowOf(window, focus.op)));
  const lines = SPREAD_NAMES.map((name, i) => ({
    name,
    style: `tail${i}`,
    ys: spreads.map((spread, at) => (slivers[at] && name !== 'max' ? NaN : (spread[i] ?? NaN))),
  }));
  return overTime(focus, `${label} of ${focus.op}`, { label, unit: 'ns', log: true }, lines);
}

/** @param {Focus} focus */
function latencyChart(focus) {
  return percentileChart(focus, 'latency', 'Latency');
}

/** @param {Focus} focus */
function responseChart(focus) {
  return focus.run.paced.has(focus.op) ? percentileChart(focus, 'response', 'Response time') : null;
}

/** @param {Focus} focus */
function heatChart({ windows, op }) {
  /** @type {Axis} */
  const y = { label: 'Latency', unit: 'ns', log: true };
  const layout = { title: `Latency heat map of ${op}`, x: TIME_AXIS, y, xExtent: spanOf(windows) };
  return heatPicture(layout, windows, op);
}

/**
 * Gauges are read at the end of a window, so those that stopped during it are in the one before.
 * @param {Focus} focus
 */
function workerChart({ run, windows, op }) {
  const focus = { run, op, windows: windows.filter((window) => !run.isSliver(window)) };
  const loads = focus.windows.map((window) => loadOf(window, op));
  const job = jobOf(windows.at(-1), op)?.[0];
  const names = /** @type {const} */ (['writers', 'readers', 'connections']);
  const lines = names
    .map((name, i) => ({
      name,
      style: `${colour(i)} ${['', 'dashed', 'dotted'][i]}`,
      ys: loads.map((load, at) => Math.max(load[name], loads[at - 1]?.[name] ?? 0)),
    }))
    .filter(isUsed);
  return lines.length
    ? overTime(
        focus,
        job ? `Workers of ${job}` : 'Workers',
        { label: 'Running', unit: 'integer' },
        lines,
      )
    : null;
}

/**
 * @param {Focus} focus
 * @returns {Picture|null}
 */
function distributionChart({ run }) {
  const ops = [...run.ops];
  const lines = run.totalsBy('op').flatMap((total) => {
    const { latency_curve, response_curve } = total;
    const op = nameOf(total);
    const style = colour(ops.indexOf(op));
    return [
      { name: op, style, ys: latency_curve ?? [] },
      { name: `${op} response`, style: `${style} dashed`, ys: response_curve ?? [] },
    ].filter((line) => line.ys.length);
  });
  if (!lines.length) return null;
  const whole = (run.end?.span?.kind ?? 'whole') === 'whole';
  const nines = lines[0].ys.map((_, i) => Number((i * NINES_PER_POINT).toFixed(1)));
  return linePicture(
    {
      title: 'Latency by percentile',
      x: { label: `Percentile, over the ${whole ? 'whole run' : 'measured span'}`, unit: 'nines' },
      y: { label: 'Latency', unit: 'ns', log: true },
      xExtent: [0, MOST_NINES],
    },
    nines,
    lines,
    (i) => format(nines[i], 'nines'),
  );
}

/** @type {{picture: (focus: Focus) => Picture|null, zooms: boolean}[]} */
export const RUN_CHARTS = [
  { picture: operationsChart, zooms: true },
  { picture: bandwidthChart, zooms: true },
  { picture: latencyChart, zooms: true },
  { picture: heatChart, zooms: true },
  { picture: responseChart, zooms: true },
  { picture: clientChart, zooms: true },
  { picture: deviceChart, zooms: true },
  { picture: networkChart, zooms: true },
  { picture: retransmitChart, zooms: true },
  { picture: distributionChart, zooms: false },
  { picture: workerChart, zooms: true },
];
