// This file is the viewer. A game's names and values only ever go into textContent.

/** @template {HTMLElement} T @param {string} id @param {new () => T} type */
function element(id, type) {
	const found = document.getElementById(id);
	if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
	return found;
}

/** @param {string} id */
const part = (id) => element(id, HTMLElement);
/** @param {string} id */
const canvasOf = (id) => element(id, HTMLCanvasElement);

/** A table shows at most so many rows. */
const mostRows = 100;

/** pressable lets a row be chosen by mouse and by keyboard.
 * @param {HTMLElement} row @param {() => void} press */
function pressable(row, press) {
	row.tabIndex = 0;
	row.onclick = press;
	row.onkeydown = (event) => event.key === "Enter" && press();
}

/** newRow takes the cells that come before both sides' values.
 * @param {string[]} heads @param {Field} field @param {number} moment @param {boolean} current @param {() => void} press */
function newRow(heads, field, moment, current, press) {
	const row = document.createElement("tr");
	for (const text of [...heads, ...field.sides.map((series) => textOf(series.at(moment)))]) {
		const cell = row.insertCell();
		cell.textContent = text;
		cell.classList.toggle("number", Number.isFinite(Number(text)));
	}
	row.lastElementChild?.classList.add("both");
	row.classList.toggle("differs", differs(field, moment));
	row.ariaCurrent = String(current);
	pressable(row, press);
	return row;
}

/** refill replaces a table's rows, and keeps the keyboard's place in it.
 * @param {HTMLElement} body @param {HTMLElement[]} rows */
function refill(body, rows) {
	const hadFocus = body.contains(document.activeElement);
	body.replaceChildren(...rows);
	if (hadFocus) rows.find((row) => row.ariaCurrent === "true")?.focus();
}

/** matches looks for the parts of a search in order, whatever their case.
 * @param {string} name @param {string[]} parts */
function matches(name, parts) {
	const lower = name.toLowerCase();
	let from = 0;
	return parts.every((text) => {
		const found = lower.indexOf(text, from);
		from = found + text.length;
		return found >= 0;
	});
}

class Viewer {
	/** @param {Film} film */
	constructor(film) {
		this.film = film;
		this.atlas = new Atlas(film);
		this.owners = new Map(film.apart.map((field) => [field, ownerOf(field.name)]));
		// The steps that are no system are offered only if something was written in them.
		const written = new Set(film.fields.flatMap((field) => this.stepsOf(field)));
		this.steps = film.header.steps.map((_, step) => step).filter((step) => step < film.header.systems || written.has(step));
		if (this.steps.length === 0) this.steps.push(0);
		this.tick = film.first;
		this.step = this.steps[this.steps.length - 1];
		/** @type {Field | undefined} */
		this.field = film.fields.find((field) => field.sides[0].packed.length > 0) ?? film.fields[0];
		/** @type {Field[] | undefined} found holds the fields of the search, if there is one. */
		this.found = undefined;
		this.owner = "";
		this.playing = 0;
		this.addressTimer = 0;
	}

	/** @param {Field} field */
	stepsOf(field) {
		const { steps, systems } = this.film.header;
		return [...new Set(momentsOf(field).slice(1).map((moment) => (moment - 1) % steps.length))].filter((step) => step >= systems);
	}

	get moment() {
		return this.film.momentOf(this.tick, this.step);
	}

	/** @param {number} tick */
	goTo(tick, step = this.step) {
		this.tick = Math.min(Math.max(tick, this.film.first), this.film.last);
		this.step = this.steps.includes(step) ? step : this.steps[this.steps.length - 1];
		this.draw();
	}

	/** @param {number} direction */
	stepBy(direction) {
		const next = this.steps.indexOf(this.step) + direction;
		const tick = this.tick + Math.floor(next / this.steps.length);
		if (tick >= this.film.first && tick <= this.film.last) this.goTo(tick, this.steps.at(next % this.steps.length));
	}

	/** @param {number} moment */
	goToMoment(moment) {
		const { tick, step } = this.film.timeOf(moment);
		this.goTo(tick, moment === 0 ? this.steps[0] : step);
	}

	goToFirstDifference() {
		const moment = this.film.counts.findIndex((count) => count > 0);
		if (moment < 0) return;
		this.field = this.film.apart.find((field) => differs(field, moment));
		this.search("");
		this.goToMoment(moment);
	}

	togglePlay() {
		clearInterval(this.playing);
		const advance = () => (this.tick < this.film.last ? this.goTo(this.tick + 1) : this.togglePlay());
		this.playing = this.playing ? 0 : setInterval(advance, 1000 / 30);
		part("play").textContent = this.playing ? "Pause" : "Play";
	}

	/** @param {string} text */
	search(text) {
		element("search", HTMLInputElement).value = text;
		const parts = text.trim().toLowerCase().split("*");
		this.found = text.trim() === "" ? undefined : this.film.fields.filter((field) => matches(field.name, parts));
		this.owner = "";
	}

	/** @param {string} owner */
	pick(owner) {
		this.search(owner);
		this.owner = owner;
		this.found = this.found?.filter((field) => ownerOf(field.name) === owner);
		this.field = this.found?.find((field) => differs(field, this.moment)) ?? this.found?.find((field) => field.sides[0].packed.length > 0) ?? this.field;
		this.draw();
	}

	/** readAddress goes where the fragment says, or else to the answer. */
	readAddress() {
		const { film } = this;
		const wanted = new URLSearchParams(location.hash.slice(1));
		const answer = film.header.answer;
		const tick = Number(wanted.get("tick") ?? answer?.tick ?? film.first);
		const step = wanted.get("step") ?? (wanted.has("tick") ? "" : answer?.step);
		this.field = film.byName.get(wanted.get("field") ?? answer?.field ?? "") ?? this.field;
		this.goTo(Number.isFinite(tick) ? Math.round(tick) : film.first, film.header.steps.indexOf(step ?? ""));
	}

	// Browsers refuse to change the address many times a second.
	writeAddress() {
		const wanted = { tick: String(this.tick), step: this.film.header.steps[this.step], field: this.field?.name ?? "" };
		clearTimeout(this.addressTimer);
		this.addressTimer = setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams(wanted)}`), 150);
	}

	draw() {
		const { film, moment } = this;
		const differing = film.counts[moment] > 0 ? film.apart.filter((field) => differs(field, moment)) : [];
		this.drawTransport();
		this.drawFields(differing);
		this.drawHistory();
		if (this.atlas.places.length > 0) {
			const owners = new Set(differing.map((field) => this.owners.get(field) ?? ""));
			this.atlas.draw(canvasOf("map"), moment, owners, this.owner || ownerOf(this.field?.name ?? ""));
		}
		this.writeAddress();
	}

	drawTransport() {
		const { film, tick } = this;
		const count = film.counts[this.moment];
		const verdict = count === 0 ? "alike" : count === 1 ? "1 field differs" : `${count} fields differ`;
		part("now").textContent = `Tick ${tick}, after ${film.header.steps[this.step]}${film.header.inputs.length > 1 ? `: ${verdict}` : ""}`;
		element("slider", HTMLInputElement).value = String(tick);
		[...part("steps").children].forEach((button, i) => {
			const step = this.steps[i];
			const moment = film.momentOf(tick, step);
			button.ariaPressed = String(step === this.step);
			button.textContent = `${film.counts[moment] > film.counts[moment - 1] ? "≠ " : ""}${film.header.steps[step]}`;
		});
		const inputs = film.header.inputs.map((side) => side[tick - film.first - 1] || "none");
		const unlike = inputs.length > 1 && inputs[0] !== inputs[1];
		part("input").textContent = tick === film.first ? "The film starts after this tick." : unlike ? `≠ Input of a: ${inputs[0]}, of b: ${inputs[1]}` : `Input: ${inputs[0]}`;
		part("input").classList.toggle("differs", unlike);
	}

	/** @param {Field[]} differing */
	drawFields(differing) {
		const { film, moment } = this;
		const chosen = ownerOf(this.field?.name ?? "");
		if (this.siblings?.owner !== chosen) {
			/** @type {{owner: string, fields: Field[]} | undefined} */
			this.siblings = { owner: chosen, fields: film.fields.filter((field) => field.name.startsWith(chosen)) };
		}
		const siblings = this.siblings.fields.filter((field) => !differs(field, moment));
		const listed = this.found ?? [...differing, ...siblings];
		const title = this.found ? `${listed.length} found` : differing.length > 0 ? `What differs, and ${chosen}` : chosen;
		part("listing").textContent = listed.length > mostRows ? `${title} (the first ${mostRows})` : title;
		const choose = (/** @type {Field} */ field) => () => {
			this.field = field;
			this.draw();
		};
		refill(part("fields"), listed.slice(0, mostRows).map((field) => newRow([field.name], field, moment, field === this.field, choose(field))));
	}

	drawHistory() {
		const { film, field } = this;
		part("history").hidden = !field;
		if (!field) return;
		part("chosen").textContent = field.name;
		drawPlot(canvasOf("plot"), film, field, this.tick);
		const moments = momentsOf(field);
		const current = lastAtOrBefore(moments, this.moment);
		const first = Math.max(Math.min(current - 3, moments.length - 7), 0);
		const rows = moments.slice(first, first + 7).map((moment, i) => {
			const { tick, step } = film.timeOf(moment);
			const sides = field.sides.map((series) => series.moments.includes(moment));
			const only = sides[0] === sides[1] ? "" : `, only on ${sides[0] ? "a" : "b"}`;
			const writer = moment === 0 ? "(the start)" : film.header.steps[step] + only;
			return newRow([String(tick), writer], field, moment, first + i === current, () => this.goToMoment(moment));
		});
		refill(part("changes"), rows);
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		if (event.target === part("search") || event.ctrlKey || event.metaKey || event.altKey) return;
		const ticks = event.shiftKey ? 10 : 1;
		/** @type {Record<string, (() => void) | undefined>} */
		const actions = {
			arrowleft: () => this.goTo(this.tick - ticks),
			arrowright: () => this.goTo(this.tick + ticks),
			"[": () => this.stepBy(-1),
			"]": () => this.stepBy(1),
			p: () => this.togglePlay(),
			d: () => this.goToFirstDifference(),
			"/": () => part("search").focus(),
		};
		const action = actions[event.key.toLowerCase()];
		if (action) {
			event.preventDefault();
			action();
		}
	}

	/** show connects the controls, and draws for the first time. */
	show() {
		const { film } = this;
		part("viewer").hidden = false;
		part("atlas").hidden = this.atlas.places.length === 0;
		part("axes").textContent = this.atlas.caption();
		const slider = element("slider", HTMLInputElement);
		Object.assign(slider, { min: film.first, max: film.last });
		slider.oninput = () => this.goTo(Number(slider.value));
		for (const step of this.steps) {
			part("steps").appendChild(document.createElement("button")).onclick = () => this.goTo(this.tick, step);
		}
		part("back").onclick = () => this.goTo(this.tick - 1);
		part("forward").onclick = () => this.goTo(this.tick + 1);
		part("play").onclick = () => this.togglePlay();
		part("first").onclick = () => this.goToFirstDifference();
		element("first", HTMLButtonElement).disabled = !film.counts.some((count) => count > 0);
		for (const canvas of [canvasOf("strip"), canvasOf("plot")]) {
			canvas.onpointerdown = (event) => this.goTo(tickAt(film, canvas, event.offsetX));
			canvas.onpointermove = (event) => event.buttons === 1 && this.goTo(tickAt(film, canvas, event.offsetX));
		}
		part("map").onclick = (event) => this.pick(this.atlas.ownerNear(event.offsetX, event.offsetY));
		part("search").oninput = () => {
			this.search(element("search", HTMLInputElement).value);
			this.draw();
		};
		for (const row of document.querySelectorAll("#answer tbody tr")) {
			pressable(/** @type {HTMLElement} */ (row), () => {
				this.field = film.byName.get(row.firstChild?.textContent ?? "") ?? this.field;
				this.goTo(film.header.answer?.tick ?? this.tick, film.header.steps.indexOf(film.header.answer?.step ?? ""));
			});
		}
		const redraw = () => {
			drawStrip(canvasOf("strip"), film);
			this.draw();
		};
		document.onkeydown = (event) => this.press(event);
		window.onhashchange = () => this.readAddress();
		window.onresize = redraw;
		matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
		this.readAddress();
		redraw();
	}
}

Film.load(element("film", HTMLTemplateElement).content.textContent ?? "")
	.then((film) => new Viewer(film).show())
	.catch((error) => {
		part("trouble").hidden = false;
		part("trouble").textContent = `This browser cannot show the ticks: ${error}`;
	});
