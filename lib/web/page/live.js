import { notice } from './dom.js';
import { Report } from './report.js';
import { parseLines, Run } from './run.js';

/** @import {Shell} from './shell.js' */
/** @import {Listing, ReportRecord} from './types.js' */

const POLL_MS = 1000;

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
async function ask(path, query) {
  const token = new URLSearchParams(location.search).get('token');
  const response = await fetch(
    `${path}?${new URLSearchParams(token ? { ...query, token } : query)}`,
  );
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.text();
}

/** Follows the runs of sbk-web: the one in the address, or else whichever is the newest. */
export class LiveView {
  #chosen = new URLSearchParams(location.search).get('run');
  /** @type {{id: string, next: number, run?: Run, report?: Report}} */
  #shown = { id: '', next: 0 };
  #wake = () => {};
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    shell.onPick = (id) => {
      const address = new URL(location.href);
      address.searchParams.set('run', id);
      history.replaceState(null, '', address);
      this.#chosen = id;
      this.#wake();
    };
  }

  async follow() {
    for (;;) {
      const pause = new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(resolve, POLL_MS);
      });
      try {
        await this.#refresh();
        this.#shell.warn('');
      } catch (error) {
        this.#shell.warn(`The console does not answer (${error}). This is the last that it sent.`);
      }
      await pause;
    }
  }

  async #refresh() {
    /** @type {Listing[]} */
    const runs = JSON.parse(await ask('runs', {}));
    const id = this.#chosen ?? runs[0]?.id ?? '';
    const listing = runs.find((run) => run.id === id);
    this.#shell.list(runs, id);
    if (id !== this.#shown.id) this.#shown = { id, next: 0 };
    if (listing) return this.#catchUp(listing);
    const text = id
      ? 'The console does not hold this run.'
      : 'No runs yet. Add -out WebLogger to a benchmark.';
    if (!this.#shown.report) this.#shell.show(notice('', '', text));
    return undefined;
  }

  /** @param {Listing} listing */
  async #catchUp({ id, state }) {
    const shown = this.#shown;
    const [cursor, ...lines] = parseLines(await ask('records', { run: id, from: `${shown.next}` }));
    shown.next = /** @type {{next: number}} */ (cursor).next;
    for (const record of /** @type {ReportRecord[]} */ (lines)) {
      if (record.type === 'run') shown.run = new Run(record, state);
      else shown.run?.add(record);
    }
    if (!shown.run || (!lines.length && shown.run.state === state)) return;
    if (!shown.run.end) shown.run.state = state;
    if (shown.report) shown.report.update();
    else this.#shell.show((shown.report = new Report(shown.run)).element);
  }
}
