// This file finds the game's positions, and draws them.

/** @typedef {{owner: string, x: Field, y: Field, score: number}} Place */

/** scoreAsPosition guesses from its name whether a pair of X and Y is where its owner is.
 * @param {string} path */
function scoreAsPosition(path) {
	if (/vel|speed|size|scale|dir|force|acc|target|goal|normal|extent|\[/i.test(path)) return 0;
	return /pos|loc|transform|cent(er|re)|xf\.p$|\.at$/i.test(path) ? 200 - path.length : 1;
}

class Atlas {
	/** @param {Film} film */
	constructor(film) {
		/** @type {Map<string, Place>} */
		const best = new Map();
		for (const x of film.fields) {
			const [, holder, axis] = /^(.*)\.([Xx])$/.exec(x.name) ?? [];
			const y = film.byName.get(`${holder}.${axis === "X" ? "Y" : "y"}`);
			if (!y) continue;
			const owner = ownerOf(x.name);
			const score = scoreAsPosition(holder.slice(owner.length));
			if (score > (best.get(owner)?.score ?? 0)) best.set(owner, { owner, x, y, score });
		}
		this.places = [...best.values()];
		this.across = rangeOf(this.places.map((place) => place.x));
		this.up = rangeOf(this.places.map((place) => place.y));
		/** @type {{owner: string, x: number, y: number}[]} */
		this.drawn = [];
	}

	/** caption says which fields are drawn. */
	caption() {
		const paths = new Set(this.places.map((place) => place.x.name.slice(place.owner.length + 1, -2) || "X and Y"));
		return `The map is by ${[...paths].slice(0, 3).join(", ")}, with Y upward.`;
	}

	/** @param {HTMLCanvasElement} canvas @param {number} moment @param {Set<string>} differing @param {string} chosen */
	draw(canvas, moment, differing, chosen) {
		const { pen, width, height } = prepare(canvas);
		const { across, up } = this;
		const scale = Math.min((width - 32) / across.size, (height - 32) / up.size);
		const pointOf = (/** @type {Place} */ place, /** @type {number} */ side) => ({
			owner: place.owner,
			x: width / 2 + (sizeAt(place.x, side, moment) - across.middle) * scale,
			y: height / 2 - (sizeAt(place.y, side, moment) - up.middle) * scale,
		});
		const dot = this.places.length > 1000 ? 1 : 3;
		const apart = this.places.filter((place) => differing.has(place.owner));
		this.drawn = this.places.map((place) => pointOf(place, 0));
		pen.fillStyle = colour("dim");
		for (const { x, y } of this.drawn) {
			if (dot === 1) {
				pen.fillRect(x - 1, y - 1, 2, 2);
				continue;
			}
			pen.beginPath();
			pen.arc(x, y, dot, 0, 2 * Math.PI);
			pen.fill();
		}

		const mark = apart.length > 200 ? 2.5 : 6;
		const [circles, squares, links] = [new Path2D(), new Path2D(), new Path2D()];
		for (const place of apart) {
			const [a, b] = [pointOf(place, 0), pointOf(place, 1)];
			circles.moveTo(a.x + mark, a.y);
			circles.arc(a.x, a.y, mark, 0, 2 * Math.PI);
			squares.rect(b.x - mark - 2, b.y - mark - 2, 2 * mark + 4, 2 * mark + 4);
			if (Number.isFinite(a.x + b.x)) {
				links.moveTo(a.x, a.y);
				links.lineTo(b.x, b.y);
			}
			this.drawn.push(b);
		}
		pen.strokeStyle = colour("rule");
		pen.stroke(links);
		pen.lineWidth = mark / 3;
		pen.strokeStyle = colour("a");
		pen.stroke(circles);
		pen.strokeStyle = colour("b");
		pen.stroke(squares);

		const label = this.drawn.find((point) => point.owner === chosen && Number.isFinite(point.x));
		canvas.ariaLabel = `The entities by position${label ? `, with ${chosen} marked` : ""}`;
		if (label) {
			pen.textAlign = label.x > width / 2 ? "right" : "left";
			const text = label.x > width / 2 ? `${chosen} ▸` : `◂ ${chosen}`;
			const x = label.x + (label.x > width / 2 ? -11 : 11);
			pen.strokeStyle = colour("panel");
			pen.lineWidth = 5;
			pen.strokeText(text, x, label.y + 4);
			pen.fillStyle = colour("text");
			pen.fillText(text, x, label.y + 4);
		}
	}

	/** ownerNear returns what was drawn nearest to a point, or "" if nothing is near.
	 * @param {number} x @param {number} y */
	ownerNear(x, y) {
		let nearest = { owner: "", distance: 16 };
		for (const point of this.drawn) {
			const distance = Math.hypot(point.x - x, point.y - y);
			if (distance < nearest.distance) nearest = { owner: point.owner, distance };
		}
		return nearest.owner;
	}
}

/** @param {Field} field @param {number} side @param {number} moment */
function sizeAt(field, side, moment) {
	const value = field.sides[side].at(moment);
	return typeof value === "number" ? value : magnitude(value);
}

/** rangeOf covers all the values that some fields ever have, so that the map stands still.
 * @param {Field[]} fields */
function rangeOf(fields) {
	let low = Infinity;
	let high = -Infinity;
	for (const series of new Set(fields.flatMap((field) => field.sides))) {
		for (const value of series.unpack().values) {
			const size = typeof value === "number" ? value : magnitude(value);
			if (!Number.isFinite(size)) continue;
			low = Math.min(low, size);
			high = Math.max(high, size);
		}
	}
	return { middle: (low + high) / 2, size: high - low || 1 };
}
