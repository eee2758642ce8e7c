// This file tells the unit that is followed from those that have its slot at other times.

/** A Unit is what one slot, or one place in a list, holds for a time. */
class Unit {
	/** It is the one that has a field at a moment, or else the nearest. A link may give its mark.
	 * @param {Film} film @param {Field} field @param {number} moment @param {string | null} wanted */
	constructor(film, field, moment, wanted) {
		this.owner = ownerOf(field.name);
		/** A mark is the value of the field that tells units apart. Without such a field, there is only one unit. */
		this.marker = ["generation", "ID", "Id", "id"].map((name) => film.byName.get(`${this.owner}.${name}`)).find((found) => found);
		const sides = this.marker?.sides.map((series) => series.unpack()) ?? [];
		const now = sides.map((series) => series.at(moment));
		const all = sides.flatMap((series) => series.values.map((mark, i) => ({ mark, away: Math.abs(series.moments[i] - moment) })));
		const nearest = all.filter(({ mark }) => mark !== "").sort((x, y) => x.away - y.away)[0]?.mark;
		const linked = all.find(({ mark }) => textOf(mark) === wanted)?.mark;
		/** @type {(Value | undefined)[]} Each side has its own mark, because the sides may have parted. */
		this.marks = now.map((mark) => linked ?? [mark, ...now].find((other) => other !== "") ?? nearest);
	}

	/** @param {number} side @param {number} moment */
	isThere(side, moment) {
		return !this.marker || this.marker.sides[side].at(moment) === this.marks[side];
	}

	/** @param {number} moment */
	isAnywhere(moment) {
		return this.isThere(0, moment) || this.isThere(1, moment);
	}

	/** own returns one of the unit's fields as the unit has it: missing whenever another has the slot.
	 * @param {Field} field @returns {Field} */
	own(field) {
		const { marker } = this;
		if (!marker) return field;
		const [a, b] = field.sides.map((series, side) => {
			const changes = [...new Set([...series.unpack().moments, ...marker.sides[side].moments])].sort((x, y) => x - y);
			const all = changes.map((moment) => ({ moment, value: this.isThere(side, moment) ? series.at(moment) : "" }));
			const kept = all.filter(({ value }, i) => i === 0 || value !== all[i - 1].value);
			return new Series(kept.map(({ moment }) => moment), kept.map(({ value }) => value));
		});
		return { name: field.name, sides: [a, b] };
	}

	/** absence says why the unit has no values at a moment, or returns "" if it has.
	 * @param {Film} film @param {number} moment */
	absence(film, moment) {
		if (!this.marker || this.isAnywhere(moment)) return "";
		const changes = momentsOf(this.marker);
		const last = changes.findLastIndex((at) => at < moment && this.isAnywhere(at));
		const arrival = changes.find((at) => at > moment && this.isAnywhere(at)) ?? moment;
		const when = last >= 0 ? `left ${this.owner} in tick ${film.timeOf(changes[last + 1]).tick}` : `comes to ${this.owner} in tick ${film.timeOf(arrival).tick}`;
		return `The unit that you follow ${when}.${this.hasSuccessor(moment) ? " Another is there now." : ""}`;
	}

	/** @param {number} moment */
	hasSuccessor(moment) {
		return !this.isAnywhere(moment) && this.marker?.sides.some((series) => series.at(moment) !== "") === true;
	}
}
