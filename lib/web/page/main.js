import { documentView } from './document.js';
import { notice } from './dom.js';
import { LiveView } from './live.js';
import { Report } from './report.js';
import { parseLines, Run } from './run.js';
import { Shell } from './shell.js';

/** @import {PageDocument, ReportRecord} from './types.js' */

/**
 * Streams that were joined end to end hold several runs.
 * @param {Shell} shell
 * @param {ReportRecord[]} records
 */
function showSavedRuns(shell, records) {
  /** @type {Run[]} */
  const runs = [];
  for (const record of records) {
    if (record.type === 'run') runs.push(new Run(record, 'incomplete'));
    else runs.at(-1)?.add(record);
  }
  const listings = runs.map(({ head, state }, i) => ({ ...head, id: `${i}`, state }));
  if (runs.length > 1) shell.list(listings, '0');
  shell.onPick = (id) => shell.show(new Report(runs[Number(id)]).element);
  if (runs.length) shell.onPick('0');
  else shell.show(notice('bad', 'empty', 'The stream held no run.'));
}

/** A saved page carries its records. Without them it is being served by sbk-web. */
function start() {
  const shell = new Shell();
  const embedded = document.getElementById('records');
  const records = /** @type {(PageDocument|ReportRecord)[]} */ (
    parseLines(embedded?.textContent ?? '')
  );
  if (!embedded) new LiveView(shell).follow();
  else if (records.length && 'sections' in records[0]) shell.show(documentView(records[0]));
  else showSavedRuns(shell, /** @type {ReportRecord[]} */ (records));
}

start();
