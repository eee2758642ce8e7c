// This file keeps the viewer's place in time, and shows it.

class Clock {
	/** @param {Film} film @param {() => void} onChange */
	constructor(film, onChange) {
		this.film = film;
		this.onChange = onChange;
		const { steps, systems } = film.header;
		// The steps that are no system are offered only if something was written in them.
		const written = new Set(film.fields.flatMap((field) => [...new Set(momentsOf(field).slice(1).map((moment) => film.timeOf(moment).step))]));
		this.steps = steps.map((_, step) => step).filter((step) => step < systems || written.has(step));
		if (this.steps.length === 0) this.steps.push(0);
		this.tick = film.first;
		/** The step that was asked for lasts from tick to tick, although the first tick may lack it. */
		this.wantedStep = this.steps[this.steps.length - 1];
		this.playing = 0;
	}

	/** stepsAt knows that a film begins at the end of its first tick, and so has none of its systems.
	 * @param {number} tick */
	stepsAt(tick) {
		const end = this.film.header.systems;
		return tick > this.film.first ? this.steps : [end, ...this.steps.filter((step) => step > end)];
	}

	get step() {
		return this.tick > this.film.first ? this.wantedStep : Math.max(this.wantedStep, this.film.header.systems);
	}

	get moment() {
		return this.film.momentOf(this.tick, this.step);
	}

	get isAtStart() {
		return this.tick === this.film.first && this.step === this.film.header.systems;
	}

	/** goTo goes to the end of the tick if it has no such step.
	 * @param {number} tick */
	goTo(tick, step = this.wantedStep) {
		this.tick = Math.min(Math.max(tick, this.film.first), this.film.last);
		const isStart = tick === this.film.first && step === this.film.header.systems;
		const lastOfTick = this.steps.findLast((other) => other <= this.film.header.systems) ?? 0;
		this.wantedStep = this.steps.includes(step) ? step : isStart ? lastOfTick : this.steps[this.steps.length - 1];
		this.onChange();
	}

	/** @param {number} moment */
	goToMoment(moment) {
		const { tick, step } = this.film.timeOf(moment);
		this.goTo(tick, moment === 0 ? this.film.header.systems : step);
	}

	/** @param {1 | -1} direction */
	stepBy(direction) {
		const steps = this.stepsAt(this.tick);
		const next = steps[steps.indexOf(this.step) + direction];
		const tick = this.tick + direction;
		if (next !== undefined) this.goTo(this.tick, next);
		else if (tick >= this.film.first && tick <= this.film.last) this.goTo(tick, this.stepsAt(tick).at(direction > 0 ? 0 : -1));
	}

	pause() {
		clearInterval(this.playing);
		this.playing = 0;
		setText(part("play"), "Play");
	}

	togglePlay() {
		if (this.playing) return this.pause();
		if (this.tick === this.film.last) this.goTo(this.film.first);
		this.playing = setInterval(() => (this.tick < this.film.last ? this.goTo(this.tick + 1) : this.pause()), 1000 / 30);
		setText(part("play"), "Pause");
	}

	connect() {
		const { film } = this;
		const slider = element("slider", HTMLInputElement);
		Object.assign(slider, { min: film.first, max: film.last });
		slider.oninput = () => this.goTo(Number(slider.value));
		for (const step of this.steps) {
			part("steps").appendChild(document.createElement("button")).onclick = () => this.goTo(this.tick, step);
		}
		part("back").onclick = () => this.goTo(this.tick - 1);
		part("forward").onclick = () => this.goTo(this.tick + 1);
		part("play").onclick = () => this.togglePlay();
		this.scrubWith(canvasOf("strip"));
		this.scrubWith(canvasOf("plot"));
	}

	/** scrubWith lets a click or a drag choose the tick. A finger that goes up or down only scrolls the page.
	 * @param {HTMLCanvasElement} canvas */
	scrubWith(canvas) {
		const scrub = (/** @type {MouseEvent} */ event) => this.goTo(tickAt(this.film, canvas, event.offsetX));
		let start = { x: 0, y: 0 };
		canvas.onclick = scrub;
		canvas.onpointerdown = (event) => {
			start = { x: event.clientX, y: event.clientY };
		};
		canvas.onpointermove = (event) => {
			const isSideways = Math.abs(event.clientX - start.x) > Math.abs(event.clientY - start.y) + 8;
			if (event.buttons === 1 && (event.pointerType === "mouse" || isSideways)) scrub(event);
		};
	}

	draw() {
		const { film, tick } = this;
		const count = film.counts[this.moment];
		const verdict = count === 0 ? "alike" : count === 1 ? "1 field differs" : `${count} fields differ`;
		const when = this.isAtStart ? "at its end" : `after ${film.header.steps[this.step]}`;
		setText(part("now"), `Tick ${tick}, ${when}${film.header.inputs.length > 1 ? `: ${verdict}` : ""}`);
		element("slider", HTMLInputElement).value = String(tick);
		part("steps").querySelectorAll("button").forEach((button, i) => {
			const step = this.steps[i];
			const moment = film.momentOf(tick, step);
			button.disabled = tick === film.first && step <= film.header.systems;
			button.ariaPressed = String(step === this.step && !button.disabled);
			setText(button, `${film.counts[moment] > film.counts[moment - 1] ? "≠ " : ""}${film.header.steps[step]}`);
		});
		const inputs = film.header.inputs.map((side) => side[tick - film.first - 1] || "none");
		const unlike = inputs.length > 1 && inputs[0] !== inputs[1];
		const input = unlike ? `≠ Input of a: ${inputs[0]}, of b: ${inputs[1]}` : `Input: ${inputs[0]}`;
		const start = tick === 0 ? "This is the state that the set-up left." : "The page begins at the end of this tick, so it has neither its steps nor its input.";
		setText(part("input"), tick === film.first ? start : input);
		part("input").classList.toggle("differs", unlike);
	}
}
