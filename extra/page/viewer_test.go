//go:build linux

package page_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestTheHeaderAndTheViewerAgree(t *testing.T) {
	b := newTab(t)
	b.open(pageOf(t, "arena", 200, "170 010d"))
	b.sees("h1", "Divergent at tick 170, after steer")
	b.sees("#now", "Tick 170, after steer: 3 fields differ")
	b.holds(`answer.tBodies[0].innerText === [...fields.querySelectorAll(".differs")].map((row) => row.innerText).join("\n")`)
}

func TestAPhoneShowsWholeNamesAndValues(t *testing.T) {
	path, b := pageOf(t, "arena", 200, "170 010d"), newTab(t)
	for _, width := range []int64{375, 414} {
		b.resize(width, 700)
		b.open(path + "#tick=190")
		b.holds("document.documentElement.scrollWidth <= innerWidth")
		// A name has one line, and no value reaches past the edge of its table.
		b.holds(`[...document.querySelectorAll("#answer td:first-child, #fields td:first-child")].every((cell) => cell.offsetHeight < 30)`)
		b.holds(`[...document.querySelectorAll(".scroll, td")].every((box) => box.scrollWidth <= box.clientWidth + 1)`)
	}
}

func TestAPageSaysWhatItLacks(t *testing.T) {
	path, b := pageBy(t, "arena", 3000, "", "--log ann.lgrp --from 2000 --to 2300 --ignore *.Hull.*"), newTab(t)
	b.open(path + "#field=entity[126].Ship.Player")
	b.sees("h1", "Ticks 2000 to 2300")
	b.sees("#now", "Tick 1999, at its end")
	b.holds(`[...steps.children].every((button) => button.disabled) && notice.innerText === ""`)
	b.sees("#changes", "1999\t(before this page)")
	b.do(chromedp.KeyEvent("]"))
	b.sees("#now", "Tick 2000, after steer")
	b.do(chromedp.KeyEvent("["))
	b.sees("#now", "Tick 1999, at its end")
	b.holds(`plot.ariaLabel.includes("ticks 2000, 2050, 2100")`)

	b.open(path + "#tick=50&step=stear&field=entity[126].Hull.Health")
	b.sees("#notice", "has the ticks 2000 to 2300, and not tick 50.", "has no step stear.", "has no field entity[126].Hull.Health.", "--ignore")
	b.click("#search")
	b.do(chromedp.KeyEvent("[126].hull.rad"))
	b.sees("#listing", "0 found")
	b.sees("#missing", "fields of the kind entity.Hull.Radius.", "--ignore")
}

func TestAFollowedUnitEndsWithItsDeath(t *testing.T) {
	path, b := pageBy(t, "relay", 30, "", "--log ann.lgrp"), newTab(t)
	b.open(path + "#tick=19&field=entity[0].Position.X")
	b.sees("#changes", "19\trun\t1009")
	b.holds(`map.ariaLabel.includes("entity[0] marked") && gone.innerText === ""`)
	b.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	b.sees("#gone", "The unit that you follow left entity[0] in tick 20. Another is there now.")
	b.holds(`changes.innerText.trim().endsWith("20\trun\t–") && !map.ariaLabel.includes("marked") && !fields.innerText.includes("2001")`)

	b.eval("search.focus()")
	b.do(chromedp.KeyEvent("position.x"))
	b.sees("#fields", "entity[0].Position.X (another unit)")

	// The link keeps to that unit too.
	b.await(`location.hash.includes("tick=21")`)
	b.open(path + b.eval("location.hash"))
	b.sees("#gone", "left entity[0] in tick 20")
	b.click("#successor")
	b.sees("#changes", "21\trun\t2001")
}

func TestOnALaptop(t *testing.T) {
	path, b := pageOf(t, "arena", 400, "120 010d"), newTab(t)
	b.resize(1366, 650)
	b.open(path)

	// The keys choose among the results, and the plot is then in view.
	b.eval("search.focus()")
	b.do(chromedp.KeyEvent("match.score" + kb.ArrowDown + kb.ArrowDown + kb.ArrowDown + kb.ArrowUp + kb.Enter))
	b.sees("#chosen", "entity[127].Match.Score[1]")
	b.holds(isInView("graph"))
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	b.sees("#chosen", "entity[127].Match.Score[2]")
	b.eval("search.focus()")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.holds(`search.value === "" && document.activeElement !== search && listing.innerText.startsWith("What differs")`)

	// A row that has been clicked does not pull the page back.
	b.click("#fields tr")
	b.eval("scrollTo(0, 0)")
	b.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	b.holds("scrollY === 0")

	// A click lasts for several ticks of Play, and the address keeps up.
	b.eval(`list.scrollIntoView({block: "center"})`)
	b.eval("search.focus()")
	b.do(chromedp.KeyEvent("[126].Ship"))
	b.click("#play")
	b.eval(`fields.scrollIntoView({block: "nearest"})`)
	b.mouse(input.DispatchMouseEventTypeMousePressed, "#fields tr:nth-child(3)")
	b.await(`Number(new URLSearchParams(location.hash.slice(1)).get("tick")) > 130`)
	b.mouse(input.DispatchMouseEventTypeMouseReleased, "#fields tr:nth-child(3)")
	b.sees("#chosen", "entity[126].Ship.Reload")
	b.sees("#play", "Pause")
}

func TestTheMapAndThePlotShowOneUnit(t *testing.T) {
	b := newTab(t)
	b.open(pageOf(t, "arena", 200, "120 010d"))
	b.holds(`(() => {
		const box = map.getBoundingClientRect(), marked = new Set();
		for (let x = 0; x < box.width; x += 25) for (let y = 0; y < box.height; y += 25) {
			map.dispatchEvent(new MouseEvent("click", {clientX: box.x + x, clientY: box.y + y}));
			marked.add(map.ariaLabel);
			if (!map.ariaLabel.includes(chosen.innerText.split(".")[0] + " marked")) return map.ariaLabel + " beside " + chosen.innerText;
		}
		return marked.size > 2;
	})()`)
	b.click("#answer tbody tr")
	b.holds(`map.ariaLabel.includes("entity[126] marked") && chosen.innerText.startsWith("entity[126]")`)
}

func TestAPhoneScrollsOverAPlot(t *testing.T) {
	b := newTab(t)
	b.resize(375, 700)
	b.open(pageOf(t, "arena", 200, "170 010d") + "#tick=190")
	b.holds("map.getBoundingClientRect().top - slider.getBoundingClientRect().bottom < 40")
	b.holds(`(row => row.getBoundingClientRect().bottom <= row.closest("div").getBoundingClientRect().bottom + 1)(changes.querySelector("[aria-current=true]"))`)
	b.eval(`plot.scrollIntoView({block: "center"}), window.before = scrollY`)
	b.swipe("#plot", 0, 120)
	b.await("scrollY < before")
	b.sees("#now", "Tick 190")
	b.swipe("#plot", -100, 0)
	b.await(`!now.innerText.includes("Tick 190")`)
}

func TestThePlotMarksWhereTheSidesPart(t *testing.T) {
	b := newTab(t)
	b.open(pageOf(t, "arena", 200, "170 010d"))
	b.holds(`/Parts at tick 170, by up to [\d.]+$/.test(plot.ariaLabel)`)
	b.sees("#answer", "entity[126].Velocity.X")
}

func TestTheControlsDoWhatTheySay(t *testing.T) {
	path, b := pageBy(t, "arena", 200, "", "--log ann.lgrp --ignore *.Hull.*"), newTab(t)
	b.resize(1366, 650)
	b.open(path + "#tick=200")

	// The search comes out from under the controls.
	b.eval("scrollTo(0, search.getBoundingClientRect().top + scrollY - 20)")
	b.do(chromedp.KeyEvent("/"))
	b.holds(isInView("search"))
	b.do(chromedp.KeyEvent(kb.Escape))

	// No click on the map moves it.
	b.holds(`(() => {
		const box = map.getBoundingClientRect();
		for (let x = 0; x < box.width; x += 25) for (let y = 0; y < box.height; y += 25) {
			map.dispatchEvent(new MouseEvent("click", {clientX: box.x + x, clientY: box.y + y}));
			if (map.getBoundingClientRect().y !== box.y || missing.innerText !== "") return false;
		}
		return true;
	})()`)

	// Play starts again after the last tick.
	b.click("#play")
	b.await("Number(slider.value) < 100")
}

func TestAUnitIsFollowedThroughItsList(t *testing.T) {
	b := newTab(t)
	b.open(pageBy(t, "queue", 20, "", "--log ann.lgrp") + "#tick=10&field=line[0].Waited")
	b.sees("#changes", "9\twait\t209", "10\twait\t210")
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.sees("#gone", "is at line[1] now")
	b.sees("#fields", "line[1].Waited\t209")
}
