// This file draws over time: one field, and how many fields differ.

/** prepare sizes a canvas for the screen and clears it.
 * @param {HTMLCanvasElement} canvas */
function prepare(canvas) {
	const { clientWidth: width, clientHeight: height } = canvas;
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	return { pen, width, height };
}

/** @param {string} name */
function colour(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** The slider's thumb has this margin, so the drawings line up with it. */
const margin = 8;

/** @param {Film} film @param {number} width @param {number} tick */
function xOfTick(film, width, tick) {
	return margin + ((width - 2 * margin) * (tick - film.first)) / Math.max(film.last - film.first, 1);
}

/** @param {Film} film @param {HTMLCanvasElement} canvas @param {number} x */
function tickAt(film, canvas, x) {
	return film.first + Math.round(((x - margin) / (canvas.clientWidth - 2 * margin)) * (film.last - film.first));
}

/** @param {HTMLCanvasElement} canvas @param {Film} film */
function drawStrip(canvas, film) {
	const { pen, width, height } = prepare(canvas);
	const peak = film.counts.reduce((most, count) => Math.max(most, count), 0);
	const bar = Math.max(xOfTick(film, width, film.first + 1) - margin + 0.5, 2);
	pen.fillStyle = colour("bad");
	film.counts.forEach((count, moment) => {
		// A single field must show beside a peak of thousands.
		const tall = count > 0 ? 4 + ((height - 18) * count) / peak : 0;
		pen.fillRect(xOfTick(film, width, film.timeOf(moment).tick) - bar / 2, height - tall, bar, tall);
	});
	pen.fillStyle = colour("dim");
	pen.fillText(`tick ${film.first}`, margin, 11);
	pen.textAlign = "center";
	pen.fillText(peak > 0 ? `fields that differ, at most ${peak}` : "no field differs in these ticks", width / 2, 11);
	pen.textAlign = "right";
	pen.fillText(String(film.last), width - margin, 11);
}

/** drawTicks labels as many round ticks as there is room for, and returns them.
 * @param {CanvasRenderingContext2D} pen @param {Film} film @param {number} width @param {number} floor */
function drawTicks(pen, film, width, floor) {
	const room = pen.measureText(String(film.last)).width + 40;
	const least = Math.max(((film.last - film.first) * room) / width, 1);
	const power = 10 ** Math.floor(Math.log10(least));
	const stride = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least) ?? least;
	const ticks = [];
	for (let tick = Math.ceil(film.first / stride) * stride; tick <= film.last; tick += stride) {
		const x = xOfTick(film, width, tick);
		pen.fillStyle = colour("rule");
		pen.fillRect(x - 0.5, 0, 1, floor + 3);
		pen.fillStyle = colour("dim");
		pen.textAlign = x < room / 2 ? "left" : x > width - room / 2 ? "right" : "center";
		pen.fillText(String(tick), x, floor + 15);
		ticks.push(tick);
	}
	return ticks;
}

/** A Gap is some ticks in which the sides differ, and by how much. That is NaN unless both have numbers.
 * @typedef {{from: number, to: number, size: number}} Gap */

/** @param {Film} film @param {Field} field @returns {Gap[]} */
function gapsOf(film, field) {
	const moments = momentsOf(field);
	return moments.flatMap((moment, i) => {
		if (film.header.inputs.length < 2 || !differs(field, moment)) return [];
		const [a, b] = field.sides.map((series) => magnitude(series.at(moment)));
		const to = i + 1 < moments.length ? film.timeOf(moments[i + 1]).tick : film.last;
		return [{ from: film.timeOf(moment).tick, to, size: Math.abs(b - a) }];
	});
}

/** The gaps have a lane of this height, and a scale of their own, so that the smallest shows. */
const gapLane = 48;

/** drawGaps also marks where the sides part, and returns that in words.
 * @param {CanvasRenderingContext2D} pen @param {Film} film @param {Gap[]} gaps @param {number} width @param {number} floor */
function drawGaps(pen, film, gaps, width, floor) {
	const peak = gaps.reduce((most, { size }) => (Number.isFinite(size) ? Math.max(most, size) : most), 0);
	pen.fillStyle = colour("bad");
	for (const { from, to, size } of gaps) {
		const tall = 4 + (size > 0 && size <= peak ? ((gapLane - 24) * size) / peak : 0);
		const left = xOfTick(film, width, from);
		pen.fillRect(left - 1, floor - tall, xOfTick(film, width, to) - left + 2, tall);
	}
	const { from } = gaps[0];
	const x = xOfTick(film, width, from);
	for (let y = 0; y < floor; y += 6) pen.fillRect(x - 0.5, y, 1, 3);
	const words = `${from === film.first ? "Differs by" : "Parts at"} tick ${from}${peak > 0 ? `, by up to ${Number(peak.toPrecision(3))}` : ""}`;
	pen.textAlign = "left";
	pen.fillText(words, margin, floor - gapLane + 14);
	return words;
}

/** @param {HTMLCanvasElement} canvas @param {Film} film @param {Field} field @param {number} tick */
function drawPlot(canvas, film, field, tick) {
	const { pen, width, height } = prepare(canvas);
	const sides = field.sides.slice(0, film.header.inputs.length).map((series) => series.unpack());
	const values = sides.flatMap((series) => series.values).filter((value) => value !== "");
	// Text has no size, so each new one gets the next level.
	const isText = !values.some((value) => Number.isFinite(magnitude(value)));
	const levels = new Map([...new Set(values)].map((value, level) => [value, level]));
	const size = (/** @type {Value} */ value) => (isText ? (levels.get(value) ?? Number.NaN) : magnitude(value));
	const sizes = values.map(size).filter(Number.isFinite);
	const low = sizes.reduce((x, y) => Math.min(x, y), Infinity);
	const high = sizes.reduce((x, y) => Math.max(x, y), -Infinity);
	// The labels of the ticks lie below the floor.
	const floor = height - 20;
	const labels = drawTicks(pen, film, width, floor);
	const gaps = gapsOf(film, field);
	const parting = gaps.length > 0 ? drawGaps(pen, film, gaps, width, floor) : "";
	const base = gaps.length > 0 ? floor - gapLane : floor;
	const yOf = (/** @type {number} */ n) => (high > low ? base - 20 - ((base - 42) * (n - low)) / (high - low) : base / 2);
	canvas.ariaLabel = `${field.name} over time, with marks at the ticks ${labels.join(", ")}. ${parting}`;

	sides.forEach((series, side) => {
		pen.beginPath();
		let joined = false;
		series.values.forEach((value, i) => {
			const y = yOf(size(value));
			const from = film.timeOf(series.moments[i]).tick;
			const to = i + 1 < series.moments.length ? film.timeOf(series.moments[i + 1]).tick : film.last;
			if (joined) pen.lineTo(xOfTick(film, width, from), y);
			else pen.moveTo(xOfTick(film, width, from), y);
			joined = Number.isFinite(size(value));
			if (joined) pen.lineTo(xOfTick(film, width, to), y);
		});
		pen.strokeStyle = colour(side === 0 ? "a" : "b");
		pen.lineWidth = 2;
		pen.setLineDash(side === 0 ? [] : [5, 4]);
		pen.stroke();
	});
	pen.fillStyle = colour("text");
	pen.fillRect(xOfTick(film, width, tick) - 0.5, 0, 1, floor);
	if (!isText) {
		pen.textAlign = "left";
		pen.fillStyle = colour("dim");
		pen.fillText(String(Number(high.toPrecision(7))), margin, 15);
		pen.fillText(String(Number(low.toPrecision(7))), margin, base - 5);
	}
}
