// This file tells the unit that is followed from those that have its slot at other times, and follows it to other slots.

/** A Slot is an entity, or a place in a list. Its marker is the field that tells its units apart.
 * @typedef {{owner: string, marker: Field}} Slot */

/** A Unit is what one slot holds for a time. One with an ID may also move through its list. */
class Unit {
	/** It is the one that has a field at a moment, or else the nearest. A link may give its mark.
	 * @param {Film} film @param {Field} field @param {number} moment @param {string | null} wanted */
	constructor(film, field, moment, wanted) {
		this.film = film;
		this.owner = ownerOf(field.name);
		/** A mark is the value of the marker. Without a marker, there is only one unit. */
		this.marker = ["generation", "ID", "Id", "id"].map((name) => film.byName.get(`${this.owner}.${name}`)).find((found) => found);
		const sides = this.marker?.sides.map((series) => series.unpack()) ?? [];
		const now = sides.map((series) => series.at(moment));
		const all = sides.flatMap((series) => series.values.map((mark, i) => ({ mark, away: Math.abs(series.moments[i] - moment) })));
		const nearest = all.filter(({ mark }) => mark !== "").sort((x, y) => x.away - y.away)[0]?.mark;
		const linked = all.find(({ mark }) => textOf(mark) === wanted)?.mark;
		/** @type {(Value | undefined)[]} Each side has its own mark, because the sides may have parted. */
		this.marks = now.map((mark) => linked ?? [mark, ...now].find((other) => other !== "") ?? nearest);
		this.slots = this.findSlots();
	}

	/** findSlots returns those that ever have the unit, with its own first. @returns {Slot[]} */
	findSlots() {
		const { marker, owner } = this;
		if (!marker) return [];
		const member = marker.name.slice(owner.length);
		const list = owner.replace(/\[\d+\]$/, "[");
		const hasUnit = (/** @type {Field} */ other) => other.sides.some((series, side) => series.unpack().values.includes(this.marks[side] ?? ""));
		const isSibling = (/** @type {Field} */ other) => other !== marker && other.name.startsWith(list) && other.name === ownerOf(other.name) + member;
		// A generation counts the units of one slot, so it says nothing of another.
		const others = member === ".generation" ? [] : this.film.fields.filter((other) => isSibling(other) && hasUnit(other));
		// An ID that several units have at once is none.
		const isShared = others.some((other) => momentsOf(other).some((at) => other.sides[0].at(at) === this.marks[0] && marker.sides[0].at(at) === this.marks[0]));
		return [marker, ...(isShared ? [] : others)].map((found) => ({ owner: ownerOf(found.name), marker: found }));
	}

	/** ownerAt returns where a side has the unit, or "".
	 * @param {number} side @param {number} moment */
	ownerAt(side, moment) {
		if (!this.marker) return this.owner;
		return this.slots.find((slot) => slot.marker.sides[side].at(moment) === this.marks[side])?.owner ?? "";
	}

	/** placeAt returns where either side has the unit, or "".
	 * @param {number} moment */
	placeAt(moment) {
		return this.ownerAt(0, moment) || this.ownerAt(1, moment);
	}

	/** own returns one of the unit's fields as the unit has it, wherever that is.
	 * @param {Field} field @returns {Field} */
	own(field) {
		if (!this.marker) return field;
		const fieldIn = (/** @type {string} */ owner) => this.film.byName.get(owner + field.name.slice(this.owner.length));
		const [a, b] = [0, 1].map((side) => {
			const moments = this.slots.flatMap((slot) => [slot.marker, fieldIn(slot.owner)].flatMap((found) => found?.sides[side].unpack().moments ?? []));
			const all = [...new Set(moments)].sort((x, y) => x - y).map((moment) => {
				const owner = this.ownerAt(side, moment);
				return { moment, value: owner === "" ? "" : (fieldIn(owner)?.sides[side].at(moment) ?? "") };
			});
			const kept = all.filter(({ value }, i) => i === 0 || value !== all[i - 1].value);
			return new Series(kept.map(({ moment }) => moment), kept.map(({ value }) => value));
		});
		return { name: field.name, sides: [a, b] };
	}

	/** whereabouts says where the unit is at a moment, unless that is its own slot.
	 * @param {number} moment */
	whereabouts(moment) {
		const place = this.placeAt(moment);
		if (place === this.owner) return this.slots.length > 1 ? "This unit moves through its list, and the values follow its ID." : "";
		if (place !== "") return `The unit that you follow is at ${place} now, and these are its values.`;
		const changes = [...new Set(this.slots.flatMap((slot) => momentsOf(slot.marker)))].sort((x, y) => x - y);
		const last = changes.findLastIndex((at) => at < moment && this.placeAt(at) !== "");
		const arrival = changes.find((at) => at > moment && this.placeAt(at) !== "") ?? moment;
		const tickOf = (/** @type {number} */ at) => this.film.timeOf(at).tick;
		const when = last >= 0 ? `left ${this.placeAt(changes[last])} in tick ${tickOf(changes[last + 1])}` : `comes to ${this.placeAt(arrival)} in tick ${tickOf(arrival)}`;
		return `The unit that you follow ${when}.${this.hasSuccessor(moment) ? " Another is there now." : ""}`;
	}

	/** hasSuccessor reports whether another unit has this one's own slot.
	 * @param {number} moment */
	hasSuccessor(moment) {
		return this.placeAt(moment) !== this.owner && this.marker?.sides.some((series) => series.at(moment) !== "") === true;
	}
}
