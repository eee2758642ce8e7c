// This file chooses the fields that the viewer lists, and says which ones the page lacks.

/** The list grows by so many rows at a time. */
const rowsAtOnce = 100;

/** matches looks for the parts of a search in order, whatever their case.
 * @param {string} name @param {string} search */
function matches(name, search) {
	const lower = name.toLowerCase();
	let from = 0;
	return search.toLowerCase().split("*").every((text) => {
		const found = lower.indexOf(text, from);
		from = found + text.length;
		return found >= 0;
	});
}

/** whyLeftOut names the fields that a search would have found, if the page had them.
 * @param {Film} film @param {string} search */
function whyLeftOut(film, search) {
	const withoutIndexes = search.replace(/\[[^\]]*(\]|$)/g, "");
	const found = film.header.leftOut.filter(({ kind }) => matches(kind, withoutIndexes));
	const sentences = found.slice(0, 3).map(({ kind, count, why }) => `In all, the page lacks ${count === 1 ? "1 field" : `${count} fields`} of the kind ${kind}. ${why}`);
	if (found.length > 3) sentences.push(`It lacks fields of ${found.length - 3} more kinds.`);
	return sentences.join(" ");
}

class Listing {
	/** @param {Film} film */
	constructor(film) {
		this.film = film;
		this.limit = rowsAtOnce;
		/** @type {Field[] | undefined} found holds the fields of the search, if there is one. */
		this.found = undefined;
		/** @type {Field[]} shown holds those that were last listed. */
		this.shown = [];
		/** @type {{owner: string, fields: Field[]} | undefined} */
		this.siblings = undefined;
	}

	/** @param {string} text */
	search(text) {
		const wanted = text.trim();
		element("search", HTMLInputElement).value = text;
		this.found = wanted === "" ? undefined : this.film.fields.filter((field) => matches(field.name, wanted));
		this.limit = rowsAtOnce;
		setText(part("missing"), wanted === "" ? "" : whyLeftOut(this.film, wanted));
	}

	/** @param {string} owner */
	fieldsOf(owner) {
		if (this.siblings?.owner !== owner) {
			this.siblings = { owner, fields: this.film.fields.filter((field) => field.name.startsWith(owner) && ownerOf(field.name) === owner) };
		}
		return this.siblings.fields;
	}

	/** list returns what the search has found, or else what differs and the fields of an owner. The
	 * limit holds for each of those by itself, and never hides the chosen field.
	 * @param {Field[]} differing @param {string} owner @param {Field | undefined} chosen */
	list(differing, owner, chosen) {
		const groups = this.found ? [this.found] : [differing, this.fieldsOf(owner)];
		const kept = groups.flatMap((group) => group.filter((field, i) => i < this.limit || field === chosen));
		this.shown = [...new Set(kept)];
		const hidden = new Set(groups.flat()).size - this.shown.length;
		const title = differing.length > 0 ? `What differs${owner && `, and ${owner}`}` : owner;
		setText(part("listing"), this.found ? `${this.found.length} found` : title || "Fields");
		setText(part("more"), `Show more (${hidden} hidden)`);
		part("more").hidden = hidden === 0;
		return this.shown;
	}
}
