// This file reads the film that film.go and series.go write.
//
// Time goes by moments. Moment 0 is the start, and each tick then has one for each step.

/**
 * @typedef {object} Header
 * @property {number} first
 * @property {string[]} steps
 * @property {number} systems
 * @property {string[][]} inputs
 * @property {string[]} names
 * @property {{kind: string, count: number, why: string}[]} leftOut
 * @property {{tick: number, step: string, field: string} | null} answer
 */

/** A value is a number if it is a multiple of 1/65536. It is "" for a field that does not exist.
 * @typedef {number | string} Value */

/** @typedef {{name: string, sides: [Series, Series]}} Field */

class Reader {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.offset = 0;
	}

	done() {
		return this.offset >= this.bytes.length;
	}

	// Shifts would cut a number to 32 bits.
	number() {
		let value = 0;
		for (let scale = 1; ; scale *= 128) {
			const byte = this.bytes[this.offset++];
			value += (byte & 127) * scale;
			if (!(byte >= 128)) return value;
		}
	}

	part() {
		const length = this.number();
		this.offset += length;
		return this.bytes.subarray(this.offset - length, this.offset);
	}

	text() {
		return decoder.decode(this.part());
	}
}

const decoder = new TextDecoder();

/** A Series is the values of one field on one side. It is unpacked when it is first needed. */
class Series {
	/** @param {number[]} moments @param {Value[]} values @param {Uint8Array} packed has the entries after the first. */
	constructor(moments, values, packed = new Uint8Array()) {
		this.moments = moments;
		this.values = values;
		this.packed = packed;
	}

	/** @param {Reader} reader */
	static read(reader) {
		const initial = reader.text();
		return new Series([0], [isFixed(initial) ? Number(initial) : initial], reader.part());
	}

	get hasChanges() {
		return this.packed.length > 0;
	}

	unpack() {
		if (this.moments.length > 1 || this.packed.length === 0) return this;
		const reader = new Reader(this.packed);
		let moment = 0;
		let number = 0;
		let slope = 0;
		while (!reader.done()) {
			const head = reader.number();
			moment += Math.floor(head / 2);
			this.moments.push(moment);
			if (head % 2 === 1) {
				this.values.push(reader.text());
				continue;
			}
			const zigzag = reader.number();
			slope += zigzag % 2 === 1 ? -(zigzag + 1) / 2 : zigzag / 2;
			number += slope;
			this.values.push(number / 65536);
		}
		return this;
	}

	/** @param {number} moment */
	at(moment) {
		return this.unpack().values[lastAtOrBefore(this.moments, moment)];
	}
}

/** @param {number[]} sorted @param {number} limit */
function lastAtOrBefore(sorted, limit) {
	let low = 0;
	let high = sorted.length - 1;
	while (low < high) {
		const middle = (low + high + 1) >> 1;
		if (sorted[middle] <= limit) low = middle;
		else high = middle - 1;
	}
	return low;
}

/** isFixed mirrors asFixed in series.go, so that one text always gives one Value.
 * @param {string} text */
function isFixed(text) {
	const number = Number(text);
	return Math.abs(number) < 2 ** 32 && Number.isInteger(number * 65536) && textOf(number) === text;
}

/** textOf gives the text that a report has.
 * @param {Value} value */
function textOf(value) {
	if (typeof value === "number") return value.toFixed(16).replace(/\.?0+$/, "");
	return value === "" ? "–" : value;
}

/** magnitude returns what to draw for a value, or NaN.
 * @param {Value} value */
function magnitude(value) {
	if (value === "true" || value === "false") return Number(value === "true");
	return value === "" ? Number.NaN : Number(String(value).replace(/^len=/, ""));
}

class Film {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		const reader = new Reader(bytes);
		/** @type {Header} */
		this.header = JSON.parse(reader.text());
		this.first = this.header.first;
		this.last = this.first + Math.min(...this.header.inputs.map((inputs) => inputs.length));
		/** @type {Field[]} */
		this.fields = this.header.names.map((name) => {
			reader.number();
			const a = Series.read(reader);
			return { name, sides: [a, reader.number() === 0 ? a : Series.read(reader)] };
		});
		this.byName = new Map(this.fields.map((field) => [field.name, field]));
		/** These fields differ at some moment, or were written at different ones. */
		this.apart = this.fields.filter((field) => field.sides[0] !== field.sides[1]);
		this.counts = this.countDifferences();
	}

	/** @param {string} base64 */
	static async load(base64) {
		const text = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
		const packed = new Uint8Array(text.length);
		for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
		const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
		return new Film(new Uint8Array(await new Response(stream).arrayBuffer()));
	}

	/** @param {number} tick @param {number} step */
	momentOf(tick, step) {
		return 1 + (tick - this.first) * this.header.steps.length + step;
	}

	/** @param {number} moment */
	timeOf(moment) {
		const steps = this.header.steps.length;
		const since = Math.max(moment - 1, 0);
		return { tick: this.first + Math.floor(since / steps), step: since % steps };
	}

	/** countDifferences returns how many fields differ at each moment. */
	countDifferences() {
		const counts = new Int32Array(this.momentOf(this.last + 1, 0));
		for (const field of this.apart) {
			let differed = false;
			for (const moment of momentsOf(field)) {
				if (differs(field, moment) !== differed && moment < counts.length) {
					differed = !differed;
					counts[moment] += differed ? 1 : -1;
				}
			}
		}
		for (let moment = 1; moment < counts.length; moment++) counts[moment] += counts[moment - 1];
		return counts;
	}
}

/** @param {Field} field @param {number} moment */
function differs(field, moment) {
	const [a, b] = field.sides;
	return a !== b && a.at(moment) !== b.at(moment);
}

/** momentsOf returns those at which either side wrote a field, after moment 0.
 * @param {Field} field */
function momentsOf(field) {
	const [a, b] = field.sides.map((series) => series.unpack().moments);
	if (a.length === b.length && a.every((moment, i) => moment === b[i])) return a;
	return [...new Set([...a, ...b])].sort((x, y) => x - y);
}

/** ownerOf returns the entity, or the element of a tracked list, that has a field.
 * @param {string} name */
function ownerOf(name) {
	return /^.*?(\[("(\\.|[^"])*"|[^\]]*)\]|#\d+)/.exec(name)?.[0] ?? name.split(".").slice(0, 2).join(".");
}
