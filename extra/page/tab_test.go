//go:build linux

package page_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// A tab is a page in a browser. Its methods end the test on an error.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs chromium")
	}
	// The defaults turn off the browser's own use of the network.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1200, 1290),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return tab{t, ctx}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) open(address string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+address), chromedp.WaitVisible(chromedp.CSS("#viewer")))
}

func (b tab) eval(expression string) string {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sees checks what is visible of an element.
func (b tab) sees(selector string, parts ...string) {
	b.Helper()
	got := b.eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Errorf("%s lacks %q, in:\n%s", selector, part, got)
		}
	}
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

// holds checks an expression.
func (b tab) holds(expression string) {
	b.Helper()
	if got := b.eval(expression); got != "true" {
		b.Errorf("%s is %s", expression, got)
	}
}

// await waits until an expression holds.
func (b tab) await(expression string) { must(chromedp.Run(b.ctx, chromedp.Poll[bool](expression))) }

func (b tab) resize(width, height int64) {
	must(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1}))
}

func (b tab) middleOf(selector string) (x, y float64) {
	fmt.Sscan(b.eval(fmt.Sprintf("(r => `${r.x + r.width / 2} ${r.y + r.height / 2}`)(document.querySelector(%q).getBoundingClientRect())", selector)), &x, &y)
	return x, y
}

// mouse presses or releases the button over the middle of an element.
func (b tab) mouse(action input.DispatchMouseEventType, selector string) {
	x, y := b.middleOf(selector)
	must(chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: action, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1}))
}

// isInView is an expression for whether all of an element shows, below the controls.
func isInView(id string) string {
	return fmt.Sprintf("(r => r.top >= transport.getBoundingClientRect().bottom - 1 && r.bottom <= innerHeight + 1)(document.getElementById(%q).getBoundingClientRect())", id)
}

// swipe moves a finger from the middle of an element.
func (b tab) swipe(selector string, right, down float64) {
	x, y := b.middleOf(selector)
	touch := func(action input.DispatchTouchEventType, points ...*input.TouchPoint) {
		must(chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: action, TouchPoints: append([]*input.TouchPoint{}, points...)}))
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y})
	for part := 0.1; part <= 1; part += 0.1 {
		touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: x + part*right, Y: y + part*down})
	}
	touch(input.DispatchTouchEventTypeTouchEnd)
}
