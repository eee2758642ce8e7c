// This file is the viewer. It keeps the one field that is chosen, which the list, the plot and the map all show.

class Viewer {
	/** @param {Film} film */
	constructor(film) {
		this.film = film;
		this.clock = new Clock(film, () => this.draw());
		this.atlas = new Atlas(film);
		this.listing = new Listing(film);
		this.fields = new Table("fields");
		this.changes = new Table("changes");
		this.owners = new Map(film.apart.map((field) => [field, ownerOf(field.name)]));
		/** @type {{field: Field, unit: Unit, own: Field} | undefined} own is the field as its unit has it. */
		this.chosen = undefined;
		this.addressTimer = 0;
	}

	/** @param {Field | undefined} field @param {string | null} mark */
	choose(field, mark = null) {
		if (!field) return;
		const unit = new Unit(this.film, field, this.clock.moment, mark);
		this.chosen = { field, unit, own: unit.own(field) };
		this.draw();
		this.fields.reveal();
	}

	/** chooseAndShow also brings the plot into view, if it is not.
	 * @param {Field | undefined} field */
	chooseAndShow(field) {
		this.choose(field);
		part("graph").scrollIntoView({ block: "nearest" });
	}

	/** @param {1 | -1} direction */
	chooseNext(direction) {
		const { shown } = this.listing;
		const index = this.chosen ? shown.indexOf(this.chosen.field) : -1;
		this.choose(shown[index < 0 ? 0 : index + direction]);
	}

	/** pick takes what a click on the map has hit, which may be nothing.
	 * @param {string} owner */
	pick(owner) {
		const fields = this.listing.fieldsOf(owner);
		this.listing.search("");
		this.draw();
		this.choose(fields.find((field) => differs(field, this.clock.moment)) ?? this.atlas.places.find((place) => place.owner === owner)?.x);
	}

	goToFirstDifference() {
		const moment = this.film.counts.findIndex((count) => count > 0);
		if (moment < 0) return;
		this.clock.pause();
		this.listing.search("");
		this.clock.goToMoment(moment);
		this.choose(this.film.apart.find((field) => differs(field, moment)));
	}

	/** visit goes to a place, and says what of it the page lacks.
	 * @param {string} tick @param {string | null} step @param {string | null} name @param {string | null} mark */
	visit(tick, step, name, mark) {
		const { film } = this;
		const number = /^\d+$/.test(tick) ? Number(tick) : Number.NaN;
		const index = step === null ? -1 : film.header.steps.indexOf(step);
		const field = name === null ? undefined : film.byName.get(name);
		this.clock.pause();
		this.clock.goTo(Number.isNaN(number) ? film.first : number, index);
		this.choose(field ?? this.chosen?.field ?? film.fields.find((other) => other.sides[0].hasChanges) ?? film.fields[0], mark);
		const lacks = [];
		if (number !== this.clock.tick) lacks.push(`This page has the ticks ${film.first === 0 ? 0 : film.first + 1} to ${film.last}, and not tick ${tick}.`);
		if (step !== null && index < 0) lacks.push(`This page has no step ${step}.`);
		if (name !== null && !field) lacks.push(`This page has no field ${name}. ${whyLeftOut(film, name)}`);
		setText(part("notice"), lacks.join(" "));
	}

	/** visitAnswer goes to where the header's fields have the header's values.
	 * @param {string | null} name */
	visitAnswer(name) {
		const { film } = this;
		const { answer, steps } = film.header;
		if (!answer) return this.visit(String(film.first), null, name, null);
		// A step may come twice in a tick, and the second is then called name#2.
		const wanted = answer.step === "load" ? "after-restore" : answer.step;
		const named = steps.filter((step) => step === wanted || step.replace(/#\d+$/, "") === wanted);
		const step = named.find((other) => film.counts[film.momentOf(answer.tick, steps.indexOf(other))] > 0) ?? named[0] ?? null;
		this.visit(String(answer.tick), step, name, null);
	}

	readAddress() {
		const wanted = new URLSearchParams(location.hash.slice(1));
		const tick = wanted.get("tick");
		const name = wanted.get("field") ?? (this.film.header.answer?.field || null);
		if (tick === null) this.visitAnswer(name);
		else this.visit(tick, wanted.get("step"), name, wanted.get("unit"));
	}

	writeAddress() {
		const { clock, chosen } = this;
		const wanted = new URLSearchParams({ tick: String(clock.tick), step: this.film.header.steps[clock.step] });
		if (chosen) wanted.set("field", chosen.field.name);
		if (chosen && chosen.unit.placeAt(clock.moment) !== chosen.unit.owner) wanted.set("unit", textOf(chosen.unit.marks[0] ?? ""));
		history.replaceState(null, "", `#${wanted}`);
		this.addressTimer = 0;
	}

	draw() {
		const { film, chosen } = this;
		const { moment } = this.clock;
		const differing = film.counts[moment] > 0 ? film.apart.filter((field) => differs(field, moment)) : [];
		// Once the unit is gone, nothing that takes its slot may pass for it.
		const owner = chosen?.unit.placeAt(moment) ?? "";
		const taken = chosen?.unit.hasSuccessor(moment) ? chosen.unit.owner : undefined;
		this.clock.draw();
		this.fields.show(this.listing.list(differing, owner, chosen?.field).map((field) => ({
			...valuesOf([ownerOf(field.name) === taken ? `${field.name} (another unit)` : field.name], field, moment),
			isCurrent: field === chosen?.field && owner === chosen.unit.owner,
			press: () => this.chooseAndShow(field),
		})));
		this.drawHistory();
		if (this.atlas.places.length > 0) {
			this.atlas.draw(canvasOf("map"), moment, new Set(differing.map((field) => this.owners.get(field) ?? "")), owner);
		}
		// Browsers refuse to change the address more than three times a second.
		this.addressTimer ||= setTimeout(() => this.writeAddress(), 350);
	}

	drawHistory() {
		const { film, clock, chosen } = this;
		part("history").hidden = !chosen;
		if (!chosen) return;
		const { own, unit } = chosen;
		setName(part("chosen"), own.name);
		setText(part("gone"), unit.whereabouts(clock.moment));
		part("successor").hidden = !unit.hasSuccessor(clock.moment);
		drawPlot(canvasOf("plot"), film, own, clock.tick);
		const moments = momentsOf(own);
		const current = lastAtOrBefore(moments, clock.moment);
		const first = Math.max(Math.min(current - 3, moments.length - 7), 0);
		this.changes.show(moments.slice(first, first + 7).map((moment, i) => ({
			...valuesOf([String(film.timeOf(moment).tick), this.writerOf(own, moment)], own, moment),
			isCurrent: first + i === current,
			press: () => {
				clock.pause();
				clock.goToMoment(moment);
			},
		})));
	}

	/** @param {Field} field @param {number} moment */
	writerOf(field, moment) {
		const { film } = this;
		if (moment === 0) return film.first === 0 ? "(the set-up)" : "(before this page)";
		const [onA, onB] = field.sides.map((series) => series.moments.includes(moment));
		return film.header.steps[film.timeOf(moment).step] + (onA === onB ? "" : `, only on ${onA ? "a" : "b"}`);
	}

	/** keysFor returns what each key does while the focus is on a target.
	 * @param {EventTarget | null} target @param {number} ticks @returns {Record<string, (() => void) | undefined>} */
	keysFor(target, ticks) {
		const { clock, listing } = this;
		const isInList = target instanceof Node && this.fields.body.contains(target);
		const focusRow = () => this.fields.current?.focus({ preventScroll: true });
		const move = (/** @type {1 | -1} */ direction) => () => {
			this.chooseNext(direction);
			if (isInList) focusRow();
		};
		const inList = { arrowdown: move(1), arrowup: move(-1) };
		const endSearch = () => {
			listing.search("");
			part("search").blur();
			this.draw();
		};
		const takeResult = () => {
			this.chooseAndShow(listing.shown.find((field) => field === this.chosen?.field) ?? listing.shown[0]);
			focusRow();
		};
		if (target === part("search")) return { ...inList, enter: takeResult, escape: endSearch };
		return {
			...(isInList ? inList : {}),
			arrowleft: () => clock.goTo(clock.tick - ticks),
			arrowright: () => clock.goTo(clock.tick + ticks),
			"[": () => clock.stepBy(-1),
			"]": () => clock.stepBy(1),
			p: () => clock.togglePlay(),
			d: () => this.goToFirstDifference(),
			"/": () => {
				part("search").focus({ preventScroll: true });
				part("search").scrollIntoView({ block: "nearest" });
			},
			escape: endSearch,
		};
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const action = this.keysFor(event.target, event.shiftKey ? 10 : 1)[event.key.toLowerCase()];
		if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action();
		}
	}

	/** show connects the controls, and draws for the first time. */
	show() {
		const { film, listing } = this;
		part("viewer").hidden = false;
		part("atlas").hidden = this.atlas.places.length === 0;
		part("axes").textContent = this.atlas.caption();
		this.clock.connect();
		part("first").onclick = () => this.goToFirstDifference();
		element("first", HTMLButtonElement).disabled = !film.counts.some((count) => count > 0);
		part("map").onclick = (event) => this.pick(this.atlas.ownerNear(event.offsetX, event.offsetY));
		part("successor").onclick = () => this.choose(this.chosen?.field);
		part("more").onclick = () => {
			listing.limit *= 2;
			this.draw();
		};
		part("search").oninput = () => {
			listing.search(element("search", HTMLInputElement).value);
			this.draw();
		};
		for (const row of document.querySelectorAll("#answer tbody tr")) {
			pressable(/** @type {HTMLElement} */ (row), () => {
				this.visitAnswer(row.firstElementChild?.textContent ?? null);
				part("graph").scrollIntoView({ block: "nearest" });
			});
		}
		for (const cell of document.querySelectorAll("header td:first-child")) setName(cell, cell.textContent ?? "");
		const redraw = () => {
			drawStrip(canvasOf("strip"), film);
			this.draw();
			document.documentElement.style.setProperty("--transport", `${part("transport").offsetHeight}px`);
		};
		document.onkeydown = (event) => this.press(event);
		window.onhashchange = () => this.readAddress();
		window.onresize = redraw;
		matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
		this.readAddress();
		redraw();
	}
}

/** valuesOf returns the part of a row that shows a field, after some other cells.
 * @param {string[]} heads @param {Field} field @param {number} moment */
function valuesOf(heads, field, moment) {
	return { cells: [...heads, ...field.sides.map((series) => textOf(series.at(moment)))], differs: differs(field, moment) };
}

Film.load(element("film", HTMLTemplateElement).content.textContent ?? "")
	.then((film) => new Viewer(film).show())
	.catch((error) => {
		part("trouble").hidden = false;
		part("trouble").textContent = `This browser cannot show the ticks: ${error}`;
	});
