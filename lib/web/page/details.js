import { card, html } from './dom.js';
import { nameOf } from './run.js';
import { tableView, withoutEmptyColumns } from './table.js';

/** @import {Column, Exemplar, Table} from './types.js' */
/** @import {Run} from './run.js' */

const FIGURE_NAMES = ['mean', 'p50', 'p90', 'p99', 'p99.9', 'p99.99', 'max'];

/**
 * @param {string} title
 * @param {Table} table
 */
function tableCard(title, table) {
  return table.rows.length ? [card(title, [tableView(withoutEmptyColumns(table))])] : [];
}

/**
 * @param {Run} run
 * @param {'op'|'endpoint'|'node'} grouping
 * @returns {Table}
 */
function totalsTable(run, grouping) {
  const all = run.totalsBy(grouping);
  const totals = [...run.ops].flatMap((op) => all.filter((total) => nameOf(total) === op));
  const bars = grouping !== 'op';
  /** @type {Column[]} */
  const columns = [
    { name: grouping === 'node' ? 'Node' : 'Endpoint' },
    { name: 'Job' },
    { name: 'Operation' },
    { name: 'Records', unit: 'integer' },
    { name: 'Records/s', unit: 'number', bars },
    { name: 'MB/s', unit: 'number' },
    { name: 'Errors', unit: 'integer', tone: 'bad' },
    { name: 'Misses', unit: 'integer', tone: 'warn' },
    ...FIGURE_NAMES.map(
      (name) => /** @type {Column} */ ({ name, unit: 'ns', bars: bars && name === 'p99' }),
    ),
    { name: 'Response p99', unit: 'ns' },
    { name: 'First byte p99', unit: 'ns' },
  ];
  const rows = totals.map((total) => [
    total.node ?? total.endpoint ?? null,
    total.job ?? null,
    total.op,
    total.records,
    total.rate,
    total.mb_per_second,
    total.errors,
    total.misses || null,
    ...FIGURE_NAMES.map((name) => (total.records ? (total.latency_ns?.[name] ?? null) : null)),
    total.response_ns?.p99 ?? null,
    total.ttfb_ns?.p99 ?? null,
  ]);
  return { columns, rows };
}

/**
 * @param {Exemplar[]} exemplars
 * @param {boolean} clustered
 * @returns {Table}
 */
function exemplarTable(exemplars, clustered) {
  return {
    columns: [
      { name: 'Operation' },
      { name: 'Latency', unit: 'ns', bars: true },
      { name: 'Ended at', unit: 'seconds' },
      { name: 'UTC' },
      { name: 'Held by' },
      { name: 'Size', unit: 'bytes' },
      { name: 'Worker', unit: 'integer' },
      { name: 'Node' },
      { name: 'Endpoint' },
      { name: 'Key or offset' },
      { name: 'Request' },
      { name: 'Message' },
    ],
    rows: exemplars.map((one) => [
      nameOf(one),
      one.latency_ns,
      one.time,
      one.wall_ms ? new Date(one.wall_ms).toISOString().slice(11, -1) : '',
      one.held_by ?? '',
      one.bytes,
      one.worker,
      clustered ? one.node : '',
      ...[one.endpoint, one.key, one.request_id, one.message ?? one.cause].map(
        (text) => text ?? '',
      ),
    ]),
  };
}

/**
 * @param {Run} run
 * @returns {Table}
 */
function deviceTable(run) {
  const rows = (run.end?.devices ?? []).flatMap((total) =>
    /** @type {const} */ (['writes', 'reads']).flatMap((kind) => {
      const { asked, seen } = total[kind];
      const counts = [asked.operations, seen.operations, asked.bytes, seen.bytes];
      const means = [asked.mean_ns || null, seen.mean_ns || null];
      const row = [total.device, total.jobs ?? '', kind, ...counts, ...means];
      return asked.operations || seen.operations ? [row] : [];
    }),
  );
  return {
    columns: [
      { name: 'Device' },
      { name: 'Jobs' },
      { name: 'Requests' },
      { name: 'Asked', unit: 'integer' },
      { name: 'Seen', unit: 'integer' },
      { name: 'Bytes asked', unit: 'bytes' },
      { name: 'Bytes seen', unit: 'bytes' },
      { name: 'Mean in SBK', unit: 'ns' },
      { name: 'Mean in the device', unit: 'ns' },
    ],
    rows,
  };
}

/**
 * @param {Run} run
 * @returns {Table}
 */
function counterTable(run) {
  const causes = run
    .totalsBy('op')
    .filter((total) => total.type === 'total')
    .flatMap((total) =>
      Object.entries(total.causes).map(([cause, count]) => [
        `${nameOf(total)} failed: ${cause}`,
        count,
      ]),
    );
  return {
    columns: [{ name: 'Event' }, { name: 'Count', unit: 'integer' }],
    rows: [...causes, ...Object.entries(run.end?.counters ?? {})],
  };
}

/** @param {Run} run */
export function resultTables(run) {
  const clustered = run.nodes > 1;
  return [
    ...tableCard('By operation', totalsTable(run, 'op')),
    ...tableCard('By endpoint', totalsTable(run, 'endpoint')),
    ...tableCard('By node', totalsTable(run, 'node')),
    ...tableCard('What the device saw', deviceTable(run)),
    ...tableCard('Slowest operations', exemplarTable(run.end?.slowest ?? [], clustered)),
    ...tableCard('First failures', exemplarTable(run.end?.first_failed ?? [], clustered)),
    ...tableCard('Failures by cause, and counters', counterTable(run)),
  ];
}

/**
 * @param {string} title
 * @param {Record<string, string>} pairs
 */
function pairList(title, pairs) {
  const items = Object.entries(pairs).map(([name, value]) =>
    html('div', {}, [html('dt', {}, [name]), html('dd', {}, [value])]),
  );
  const content = [html('summary', {}, [title]), html('dl', {}, items)];
  return items.length ? [html('details', { class: 'card' }, content)] : [];
}

/** @param {Run} run */
export function settingLists({ head }) {
  return (head.jobs ?? [head]).flatMap((part) => {
    const whose = 'job' in part ? ` of ${part.job}` : '';
    return [
      ...pairList(`System${whose}`, part.facts),
      ...pairList(`Settings${whose}`, part.options),
    ];
  });
}
