/** @import {EndRecord, ReportRecord, RunRecord, State, TotalRecord, WindowRecord, WindowRow} from './types.js' */
/** @import {Extent} from './scale.js' */

/** What each place in a Spread holds. */
export const SPREAD_NAMES = ['p50', 'p95', 'p99', 'p99.9', 'max'];

/** All that is known of one run so far. */
export class Run {
  /** @type {WindowRecord[]} */ windows = [];
  /** @type {TotalRecord[]} */ totals = [];
  /** @type {EndRecord|undefined} */ end;
  /** @type {Set<string>} As nameOf gives them, with the sums. */ ops = new Set();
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
    if (record.type === 'total' || record.type === 'overall') {
      this.totals.push(record);
      this.ops.add(nameOf(record));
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
    for (const [op, , , , , response] of [...window.rows, ...(window.overall ?? [])]) {
      this.ops.add(op);
      if (response.length) this.paced.add(op);
    }
    const oldest = window.start - (this.head.keep_seconds ?? Infinity);
    while (this.windows[0].start < oldest) this.windows.shift();
  }

  /**
   * The operations in flight at the end of a timed run make a window too short for a rate or a
   * percentile.
   * @param {{seconds: number}} window Or a row of one.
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

/** @param {{job?: string, op: string}} row */
export function nameOf({ job, op }) {
  return job ? `${job}.${op}` : op;
}

/**
 * A row that is not in the window, as before its job has begun, lasts 0 seconds.
 * @param {WindowRecord} window
 * @param {string} op
 */
export function rowOf(window, op) {
  /** @param {WindowRow} row */
  const matches = ([name]) => name === op;
  const row = window.rows.find(matches) ?? window.overall?.find(matches);
  const [, records, bytes, failed, latency, response, heat] = row ?? [op, 0, 0, 0, [], [], []];
  const seconds = row ? (row[7] ?? window.seconds) : 0;
  return { records, bytes, failed, latency, response, heat, seconds };
}

/**
 * The name and the load of an operation's job, if it has one.
 * @param {WindowRecord|undefined} window
 * @param {string} op
 */
export function jobOf(window, op) {
  return window?.jobs?.find(([job]) => op.startsWith(`${job}.`));
}

/**
 * @param {WindowRecord} window
 * @param {string} [op] Narrows it to the job of this operation.
 */
export function loadOf(window, op = '') {
  const load = jobOf(window, op)?.[1] ?? window.load;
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
