import { html, notice } from './dom.js';
import { format, formatDate, MEGABYTE } from './format.js';
import { loadOf, nameOf, rowOf, spanOf, SPREAD_NAMES } from './run.js';

/** @import {Figures, JobRecord, RunRecord, Span, Spread, State, Tone, TotalRecord, WindowRecord} from './types.js' */
/** @import {Run} from './run.js' */

/**
 * The figures of a whole run, or of its latest window.
 * @typedef {object} Headline
 * @property {number} seconds
 * @property {number} records
 * @property {number} bytes
 * @property {number} failed
 * @property {number} [pace] What was achieved, as a percentage of the target rate.
 * @property {Figures} [latency_ns]
 * @property {Figures} [response_ns]
 */

/** @type {Record<State, Tone|'live'>} */
const STATE_TONES = {
  active: 'live',
  completed: 'good',
  'fell short': 'warn',
  incomplete: 'bad',
  abandoned: 'warn',
};

/** @type {Record<string, string>} */
const ENDINGS = {
  seconds: 'ran its time',
  records: 'did all its records',
  'end-of-data': 'reached the end of the data',
  steady: 'became steady',
  stop: 'was stopped',
  'idle-timeout': 'timed out',
  error: 'failed',
  truncated: 'was cut short',
};

/** @param {Span} span */
function describeSpan({ kind, from, to }) {
  if (kind === 'whole') return 'The totals are of the whole run, which never became steady.';
  const part = kind === 'steady' ? 'steady stretch' : 'span';
  return `The totals are of the ${part} from ${format(from, 'seconds')} to ${format(to, 'seconds')}.`;
}

/** @param {JobRecord|RunRecord} part */
function describeWrites(part) {
  const reached = part.facts.acknowledged;
  const whose = 'job' in part ? ` of ${part.job}` : '';
  const text = `An acknowledged write${whose} has reached: ${reached}`;
  return reached ? [html('p', { class: 'subtitle' }, [text])] : [];
}

/** @param {Run} run */
export function runHeading(run) {
  const { name, started_ms, command } = run.head;
  const seconds = spanOf(run.windows)[1];
  const facts = [
    started_ms ? formatDate(started_ms) : '',
    seconds ? format(seconds < 60 ? seconds : Math.round(seconds), 'seconds') : '',
    run.nodes > 1 ? `${format(run.nodes, 'integer')} nodes` : '',
    run.end ? (ENDINGS[run.end.reason] ?? run.end.reason) : '',
  ].filter(Boolean);
  return [
    html('h1', {}, [name, html('span', { class: `pill ${STATE_TONES[run.state]}` }, [run.state])]),
    html('p', { class: 'subtitle' }, [facts.join('  ·  ')]),
    ...(run.end?.span ? [html('p', { class: 'subtitle' }, [describeSpan(run.end.span)])] : []),
    ...(run.head.jobs ?? [run.head]).flatMap(describeWrites),
    ...(command ? [html('pre', { class: 'command' }, [command])] : []),
  ];
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 * @param {string} tone
 */
function tile(label, value, detail, tone = '') {
  return html('div', { class: 'card tile' }, [
    html('span', {}, [label]),
    html('b', { class: tone }, [value]),
    html('small', {}, [detail]),
  ]);
}

/** @param {Spread} spread */
function spreadFigures(spread) {
  return spread.length
    ? Object.fromEntries(SPREAD_NAMES.map((name, i) => [name, spread[i]]))
    : undefined;
}

/** @param {TotalRecord} total */
function paceOf(total) {
  const offered = total.offered_rate ?? total.offered_mb_per_second;
  return offered && (100 * (total.achieved_rate ?? total.achieved_mb_per_second ?? 0)) / offered;
}

/**
 * @param {Run} run
 * @param {string} op
 * @returns {Headline|undefined}
 */
function headlineOf(run, op) {
  const total = run.totalsBy('op').find((row) => nameOf(row) === op);
  if (total) return { ...total, failed: total.errors + total.misses, pace: paceOf(total) };
  const window = run.windows.at(-1);
  if (!window) return undefined;
  const row = rowOf(window, op);
  const [latency_ns, response_ns] = [row.latency, row.response].map(spreadFigures);
  return { ...row, seconds: row.seconds || window.seconds, latency_ns, response_ns };
}

/**
 * A paced run is judged by its response time, which counts the wait behind schedule.
 * @param {Headline} headline
 * @param {string} label
 * @param {string} name
 */
function latencyTile({ latency_ns, response_ns, records }, label, name) {
  /** @param {string} figure */
  const latency = (figure) => format(records ? latency_ns?.[figure] : undefined, 'ns');
  if (response_ns)
    return tile(`${label} response`, format(response_ns[name], 'ns'), `latency ${latency(name)}`);
  const neighbour = { p50: latency_ns?.mean ? 'mean' : 'p95', p99: 'p99.9' }[name] ?? 'min';
  const detail = latency_ns?.[neighbour] === undefined ? '' : `${neighbour} ${latency(neighbour)}`;
  return tile(`${label} latency`, latency(name), detail);
}

/**
 * @param {WindowRecord} window
 * @param {string} op
 */
function gaugeStrip(window, op) {
  const { writers, readers, connections, pending, timeouts, discarded } = loadOf(window, op);
  const gauges = { writers, readers, connections, pending, timeouts, discarded };
  const items = Object.entries(gauges).map(([name, value]) =>
    html('span', {}, [html('b', {}, [format(value, 'integer')]), ` ${name}`]),
  );
  return html('div', { class: 'card gauges' }, [html('span', {}, ['Latest window']), ...items]);
}

/**
 * @param {Run} run
 * @param {string} op
 */
export function headlineTiles(run, op) {
  const headline = headlineOf(run, op);
  if (!headline) return [];
  const { seconds, records, bytes, failed, pace } = headline;
  const target = pace === undefined ? '' : ` · ${Math.round(pace)}% of target`;
  const share = `${format(failed && (100 * failed) / (failed + records), 'percent')} of attempts`;
  const tiles = html('div', { class: 'tiles' }, [
    tile(
      `Records/s${target}`,
      format(records / seconds, 'count'),
      `${format(records, 'integer')} records`,
    ),
    tile('MB/s', format(bytes / MEGABYTE / seconds), `${format(bytes, 'bytes')} moved`),
    latencyTile(headline, 'Median', 'p50'),
    latencyTile(headline, 'p99', 'p99'),
    latencyTile(headline, 'Worst', 'max'),
    tile('Errors and misses', format(failed, 'integer'), share, failed ? 'bad' : ''),
  ]);
  const latest = run.end ? undefined : run.windows.at(-1);
  return latest ? [gaugeStrip(latest, op), tiles] : [tiles];
}

/** @param {Run} run */
export function runNotices({ end, state }) {
  if (state === 'abandoned')
    return [notice('warn', 'abandoned', 'This run went silent before it reported its totals.')];
  if (!end) return [];
  const unexplained = !end.complete && !end.failures.length;
  return [
    ...(unexplained ? [notice('bad', 'incomplete', 'Some results are missing.')] : []),
    ...end.failures.map(({ cause, text }) => notice('bad', cause || 'failed', text)),
    ...(end.shortfalls ?? []).map(({ text }) => notice('bad', 'fell short', text)),
    ...end.verdicts.map(({ goal, passed, text }) =>
      notice(passed ? 'good' : 'bad', `${goal} ${passed ? 'passed' : 'failed'}`, text),
    ),
    ...end.findings.map(({ code, text }) => notice('warn', code, text)),
  ];
}
