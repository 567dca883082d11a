/** @import {EndRecord, ReportRecord, RunRecord, State, TotalRecord, WindowRecord} from './types.js' */
/** @import {Extent} from './scale.js' */

/** What each place in a Spread holds. */
export const SPREAD_NAMES = ['p50', 'p95', 'p99', 'p99.9', 'max'];

/** All that is known of one run so far. */
export class Run {
  /** @type {WindowRecord[]} */ windows = [];
  /** @type {TotalRecord[]} */ totals = [];
  /** @type {EndRecord|undefined} */ end;
  /** @type {Set<string>} */ ops = new Set();
  /** @type {Set<string>} The operations that have a response time. */ paced = new Set();

  /**
   * @param {RunRecord} head
   * @param {State} state
   */
  constructor(head, state) {
    this.head = head;
    this.state = state;
  }

  /** @param {ReportRecord} record */
  add(record) {
    if (record.type === 'window') this.#addWindow(record);
    if (record.type === 'total') {
      this.totals.push(record);
      this.ops.add(record.op);
    }
    if (record.type === 'end') {
      this.end = record;
      this.state = record.complete ? 'completed' : 'incomplete';
      if (record.shortfalls?.length) this.state = 'fell short';
    }
  }

  /** @param {WindowRecord} window */
  #addWindow(window) {
    this.windows.push(window);
    for (const [op, , , , , response] of window.rows) {
      this.ops.add(op);
      if (response.length) this.paced.add(op);
    }
    const oldest = window.start - (this.head.keep_seconds ?? Infinity);
    while (this.windows[0].start < oldest) this.windows.shift();
  }

  /**
   * The operations in flight at the end of a timed run make a window too short for a rate or a
   * percentile.
   * @param {WindowRecord} window
   */
  isSliver(window) {
    return window.seconds <= this.windows[0].seconds / 100;
  }

  /** @returns {Extent|undefined} */
  get steady() {
    const span = this.end?.span;
    return span?.kind === 'steady' ? [span.from, span.to] : undefined;
  }

  /** Known only at the end. */
  get nodes() {
    return this.end?.nodes ?? 1;
  }

  /** @param {'op'|'endpoint'|'node'} grouping */
  totalsBy(grouping) {
    return this.totals.filter(
      (total) => grouping === (['endpoint', 'node'].find((field) => field in total) ?? 'op'),
    );
  }
}

/**
 * @param {WindowRecord} window
 * @param {string} op
 */
export function rowOf(window, op) {
  const row = window.rows.find(([name]) => name === op) ?? [op, 0, 0, 0, [], [], []];
  const [, records, bytes, failed, latency, response, heat] = row;
  return { records, bytes, failed, latency, response, heat };
}

/** @param {WindowRecord} window */
export function loadOf({ load }) {
  const [writers, readers, connections, pending, timeouts, discarded] = load;
  const writes = { records: load[6], bytes: load[7] };
  const reads = { records: load[8], bytes: load[9] };
  return { writers, readers, connections, pending, timeouts, discarded, writes, reads };
}

/**
 * @param {WindowRecord[]} windows
 * @returns {Extent}
 */
export function spanOf(windows) {
  const last = windows.at(-1);
  return last ? [windows[0].start, last.start + last.seconds] : [0, 0];
}

/**
 * @param {string} text JSON Lines. The last may be unfinished, if its writer was killed.
 * @returns {unknown[]}
 */
export function parseLines(text) {
  return text
    .split('\n')
    .slice(0, -1)
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
