// The records that the page reads. lib/web/page.h describes a document, and
// src/sbk-perl/publish/records.c writes the records of a run.

/** @typedef {'ns'|'bytes'|'count'|'integer'|'number'|'percent'|'seconds'|'nines'} Unit */
/** @typedef {'good'|'warn'|'bad'} Tone */

/** @typedef {string|number|null|{text: string, tone?: Tone}} Cell */
/** @typedef {{name: string, unit?: Unit, bars?: boolean, tone?: Tone}} Column */
/** @typedef {{columns: Column[], rows: Cell[][]}} Table */

/** @typedef {{label: string, unit?: Unit, log?: boolean}} Axis */
/** @typedef {{name: string, points: [number, number, string?][]}} Curve */
/** @typedef {{x: Axis, y: Axis, series: Curve[]}} Chart */

/**
 * @typedef {object} Section
 * @property {string} [title]
 * @property {string} [text]
 * @property {Tone} [tone]
 * @property {Table} [table]
 * @property {Chart} [chart]
 */
/** @typedef {{title: string, subtitle?: string, sections: Section[]}} PageDocument */

/**
 * @typedef {object} JobRecord
 * @property {string} [job]
 * @property {string} title
 * @property {Record<string, string>} options
 * @property {Record<string, string>} facts
 */
/**
 * @typedef {object} RunRecord
 * @property {'run'} type
 * @property {string} name
 * @property {string} command
 * @property {number} started_ms Since the Unix epoch.
 * @property {Record<string, string>} options
 * @property {Record<string, string>} facts
 * @property {JobRecord[]} [jobs] Those that started together, if they have names.
 * @property {number} [keep_seconds] How much history a console holds.
 */

/**
 * The median, p95, p99, p99.9 and maximum in nanoseconds; empty if there were no samples.
 * @typedef {number[]} Spread
 */
/**
 * The first bin in use, then the counts from there on. A bin is a quarter of an octave.
 * @typedef {number[]} Heat
 */
/**
 * The name is that of the operation, after its job's if that has one: db.read. The seconds are
 * given where the job was measured for only a part of the window.
 * @typedef {[name: string, records: number, bytes: number, failed: number, latency: Spread,
 *   response: Spread, heat: Heat, seconds?: number]} WindowRow
 */
/**
 * @typedef {[writers: number, readers: number, connections: number, pending: number,
 *   timeouts: number, discarded: number, writeRequests: number,
 *   writeRequestBytes: number, readRequests: number, readRequestBytes: number]} Load
 */
/**
 * Shares of the time are in thousandths, on the host or device where each is highest. The rest is
 * of all hosts together. What no host counts is null.
 * @typedef {[cpuBusy: Figure, steal: Figure, late: Figure, runQueue: Figure, throttled: Figure,
 *   deviceBusy: Figure, receivedBytes: Figure, sentBytes: Figure, retransmits: Figure,
 *   meanWriteNs: Figure, meanReadNs: Figure]} HostFigures
 */
/** @typedef {number|null} Figure */
/**
 * @typedef {object} WindowRecord
 * @property {'window'} type
 * @property {number} start
 * @property {number} seconds
 * @property {Load} load
 * @property {WindowRow[]} rows
 * @property {WindowRow[]} [overall] The sum of each job that has several operations.
 * @property {[job: string, load: Load][]} [jobs]
 * @property {HostFigures} [host]
 */

/** @typedef {Record<string, number>} Figures Nanoseconds by name: min, mean, p50, ... */
/**
 * @typedef {object} TotalRecord
 * @property {'total'|'overall'} type
 * @property {string} [job]
 * @property {string} op
 * @property {string} [endpoint]
 * @property {string} [node]
 * @property {number} seconds
 * @property {number} records
 * @property {number} bytes
 * @property {number} rate
 * @property {number} mb_per_second
 * @property {number} [offered_rate] Of the schedule, which several operations may share.
 * @property {number} [achieved_rate]
 * @property {number} [offered_mb_per_second]
 * @property {number} [achieved_mb_per_second]
 * @property {number} errors
 * @property {number} misses
 * @property {Record<string, number>} causes
 * @property {Figures} [latency_ns]
 * @property {Figures} [response_ns]
 * @property {Figures} [ttfb_ns]
 * @property {number[]} [latency_curve] At every tenth of a nine, from 0 to 99.999.
 * @property {number[]} [response_curve]
 */

/**
 * @typedef {object} Exemplar
 * @property {string} [job]
 * @property {string} op
 * @property {string} node
 * @property {number} worker
 * @property {number} time Seconds into the run.
 * @property {number} [wall_ms] The same moment, since the Unix epoch.
 * @property {'client'|'kernel'|'device'} [held_by]
 * @property {number} latency_ns
 * @property {number} bytes
 * @property {string} [endpoint]
 * @property {string} [key]
 * @property {string} [request_id]
 * @property {string} [cause]
 * @property {string} [message]
 */
/** @typedef {{kind: 'whole'|'chosen'|'steady', from: number, to: number}} Span */
/** @typedef {{operations: number, bytes: number, mean_ns: number}} Traffic */
/**
 * @typedef {object} DeviceTotal
 * @property {string} device
 * @property {string} [jobs]
 * @property {{asked: Traffic, seen: Traffic}} writes
 * @property {{asked: Traffic, seen: Traffic}} reads
 */
/**
 * @typedef {object} EndRecord
 * @property {'end'} type
 * @property {boolean} complete
 * @property {string} reason
 * @property {{cause: string, text: string}[]} failures
 * @property {{code: string, text: string}[]} [shortfalls]
 * @property {{code: string, text: string}[]} findings
 * @property {{goal: string, passed: boolean, text: string}[]} verdicts
 * @property {Record<string, number>} counters
 * @property {DeviceTotal[]} [devices]
 * @property {Exemplar[]} slowest
 * @property {Exemplar[]} first_failed
 * @property {number} nodes
 * @property {Span} [span] If the totals were asked to be of less than the whole run.
 */

/** @typedef {RunRecord|WindowRecord|TotalRecord|EndRecord} ReportRecord */
/** @typedef {'active'|'completed'|'fell short'|'incomplete'|'abandoned'} State */
/** @typedef {{id: string, name: string, started_ms: number, state: State}} Listing */

export {};
